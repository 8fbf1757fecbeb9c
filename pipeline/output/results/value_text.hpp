// Numbers and reports as the result formats write them. docs/formats.md describes those formats.
#pragma once

#include "pipeline/frame/box.hpp"
#include "pipeline/frame/report.hpp"

namespace framelane::results {

std::string position_text(double pixels);
/// Never 0, because a box that is rounded to nothing could not be read back.
std::string length_text(double pixels);
std::string score_text(double score);
std::string time_text(double seconds);
/// "x,y,width,height,score"
std::string box_and_score_text(const Detection& detection);

std::string json_value(const Field& field);
std::string json_object(const Record& record);

}  // namespace framelane::results
