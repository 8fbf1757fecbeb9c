#include "pipeline/review/packed_stage_results.hpp"

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "kernels/error.hpp"

namespace framelane::review {
namespace {

using nlohmann::json;

/// A field's name has to outlive every report, as a literal does.
std::string_view interned(const std::string& name) {
    static std::mutex mutex;
    static std::set<std::string> names;
    const std::lock_guard lock(mutex);
    return *names.insert(name).first;
}

/// Each field is its name, the number of its type in `FieldValue`, and its value.
json pack_record(const Record& record) {
    const auto pack_value = []<class T>(const T& value) {
        json packed = json::array();
        if constexpr (std::is_same_v<T, std::vector<Record>>)
            std::ranges::transform(value, std::back_inserter(packed), pack_record);
        else
            packed = value;
        return packed;
    };
    json fields = json::array();
    for (const Field& field : record)
        fields.push_back(json::array({field.name, field.value.index(), std::visit(pack_value, field.value)}));
    return fields;
}

Record unpack_record(const json& fields);

template <size_t Type = 0>
FieldValue unpack_value(size_t type, const json& packed) {
    using T = std::variant_alternative_t<Type, FieldValue>;
    if constexpr (std::is_same_v<T, std::vector<Record>>) {
        T records;
        for (const json& record : packed) records.push_back(unpack_record(record));
        return records;
    } else {
        return type == Type ? FieldValue(packed.get<T>()) : unpack_value<Type + 1>(type, packed);
    }
}

Record unpack_record(const json& fields) {
    Record record;
    for (const json& field : fields)
        record.push_back({interned(field.at(0)), unpack_value(field.at(1), field.at(2))});
    return record;
}

}  // namespace

std::string pack_stage_results(const StageResults& stage_results) {
    json reports = json::array();
    for (const Report& report : stage_results.reports)
        reports.push_back(json::array({report.stage_id, pack_record(report.fields)}));
    json outlines = json::array();
    for (const Outline& outline : stage_results.outlines) {
        json points = json::array();
        for (const Point& point : outline.points) points.push_back({point.x, point.y});
        outlines.push_back(json::array({outline.stage_id, points, outline.closed, outline.caption}));
    }
    std::string bytes;
    json::to_msgpack(json::array({reports, outlines}), bytes);
    return bytes;
}

StageResults unpack_stage_results(std::string_view bytes) {
    StageResults stage_results;
    try {
        const json packed = json::from_msgpack(bytes);
        for (const json& report : packed.at(0))
            stage_results.reports.push_back({report.at(0), unpack_record(report.at(1))});
        for (const json& outline : packed.at(1)) {
            std::vector<Point> points;
            for (const json& point : outline.at(1)) points.push_back({point.at(0), point.at(1)});
            stage_results.outlines.push_back(
                {outline.at(0), std::move(points), outline.at(2), outline.at(3)});
        }
    } catch (const json::exception& error) {
        throw Error(std::string("the analysis is damaged: ") + error.what());
    }
    return stage_results;
}

}  // namespace framelane::review
