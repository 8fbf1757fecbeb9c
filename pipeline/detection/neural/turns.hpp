// Finds out whether what a picture shows is turned, for far less than a search in each turn would cost.
//
// Each picture is judged by itself. Its result therefore is the same after a seek or a cut, and pictures can
// be searched side by side.
#pragma once

#include <span>

#include "pipeline/detection/neural/view.hpp"

namespace framelane::neural {

/// What a view found, in pixels of the picture.
struct Find {
    Detection detection;
    int turn = 0;
    Purpose purpose = Purpose::search;
};

/// The whole picture in the three other turns, small enough to be cheap. They show what is large.
std::vector<View> glances_at(const Family& family, Size picture);

/// The likeliest places, enlarged. What a glance found is looked at in its turn. A weak score in the upright
/// picture may come from a small face on its side, so that place is looked at in each turn.
std::vector<View> closer_looks_at(const Family& family, Size picture, std::vector<Find> finds);

/// The turn in which the network is surest, or 0 if it is sure of nothing.
int way_up(std::vector<Find> finds);

}  // namespace framelane::neural
