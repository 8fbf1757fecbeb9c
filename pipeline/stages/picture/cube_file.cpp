#include "pipeline/stages/picture/cube_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::stages {
namespace {

using Rgb = std::array<double, 3>;

/// The curves of a file, or its cube.
struct CubeTable {
    int size = 0;
    Rgb low{0, 0, 0}, high{1, 1, 1};

    struct Place {
        int below;
        double beyond;
    };
    Place place_of(double value, int channel) const {
        const double share = (value - low.at(channel)) / (high.at(channel) - low.at(channel));
        const double position = std::clamp(share, 0.0, 1.0) * (size - 1);
        const int below = std::min(static_cast<int>(position), size - 2);
        return {below, position - below};
    }
};

class CubeReader {
public:
    void read_line(std::string_view line) {
        line = trimmed(line.substr(0, line.find('#')));
        if (line.empty()) return;
        if (std::isalpha(static_cast<unsigned char>(line[0])) == 0) return rows_.push_back(numbers<3>(line));
        const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
        const std::string_view rest = line.substr(keyword.size());
        const std::string name = lowercase(keyword);
        if (name == "lut_1d_size") {
            curves_.size = size_in(rest, 65536);
        } else if (name == "lut_3d_size") {
            cube_.size = size_in(rest, 256);
        } else if (name == "domain_min") {
            curves_.low = cube_.low = numbers<3>(rest);
        } else if (name == "domain_max") {
            curves_.high = cube_.high = numbers<3>(rest);
        } else if (name == "lut_1d_input_range" || name == "lut_3d_input_range") {
            CubeTable& table = name == "lut_1d_input_range" ? curves_ : cube_;
            const auto [low, high] = numbers<2>(rest);
            table.low.fill(low);
            table.high.fill(high);
        } else if (name != "title" && name != "lut_in_video_range" && name != "lut_out_video_range") {
            throw Error(fmt::format("'{}' is no keyword of a .cube file", plain_name(keyword.substr(0, 24))));
        }
    }

    ColorCube finish() {
        if (curves_.size == 0 && cube_.size == 0) throw Error("there is no line LUT_3D_SIZE or LUT_1D_SIZE");
        if (const int wanted = curves_.size + cube_.size * cube_.size * cube_.size;
            std::ssize(rows_) != wanted)
            throw Error(
                fmt::format("its size calls for {} rows of colours, but it has {}", wanted, rows_.size()));
        for (int channel = 0; channel < 3; ++channel)
            if (curves_.low.at(channel) >= curves_.high.at(channel) ||
                cube_.low.at(channel) >= cube_.high.at(channel))
                throw Error("the least value of its domain must be below the greatest");
        if (cube_.size == 0) {
            cube_ = {.size = 2};
            for (int corner = 0; corner < 8; ++corner)
                rows_.push_back({1.0 * (corner & 1), 1.0 * (corner >> 1 & 1), 1.0 * (corner >> 2)});
        }

        ColorCube result{cube_.size};
        const auto fixed = [](double value) {
            return static_cast<int16_t>(
                std::lround(std::ldexp(255 * std::clamp(value, -4.0, 4.0), CubeNode::fraction_bits)));
        };
        for (const Rgb& row : std::span(rows_).subspan(curves_.size))
            result.nodes.push_back({fixed(row[0]), fixed(row[1]), fixed(row[2]), 0});
        rows_.resize(curves_.size);
        result.places_for = [reader = *this](int count) { return reader.places_for(count); };
        return result;
    }

private:
    std::vector<CubePlace> places_for(int count) const {
        std::vector<CubePlace> places;
        for (int channel = 0, stride = 1; channel < 3; ++channel, stride *= cube_.size)
            for (int level = 0; level < count; ++level) {
                const auto [below, beyond] =
                    cube_.place_of(after_curve(level / (count - 1.0), channel), channel);
                places.push_back({below * stride,
                                  static_cast<int>(std::lround(std::ldexp(beyond, CubePlace::weight_bits)))});
            }
        return places;
    }

    template <size_t Count>
    static std::array<double, Count> numbers(std::string_view text) {
        std::array<double, Count> values{};
        for (double& value : values) {
            text = trimmed(text);
            const std::string_view word = text.substr(0, text.find_first_of(" \t"));
            const auto number = parse_number(word);
            if (!number && word.find(',') != std::string_view::npos)
                throw Error("numbers take a decimal point and spaces between them, and no commas");
            if (!number || std::abs(*number) > 1e30)
                throw Error(fmt::format("{} number(s) are needed here", Count));
            value = *number;
            text.remove_prefix(word.size());
        }
        if (!text.empty()) throw Error(fmt::format("only {} number(s) belong here", Count));
        return values;
    }

    static int size_in(std::string_view text, int most) {
        const double size = numbers<1>(text)[0];
        if (size < 2 || size > most || size != std::floor(size))
            throw Error(fmt::format("the size must be a whole number from 2 to {}", most));
        return static_cast<int>(size);
    }

    double after_curve(double value, int channel) const {
        if (curves_.size == 0) return value;
        const auto [below, beyond] = curves_.place_of(value, channel);
        return std::lerp(rows_[below].at(channel), rows_[below + 1].at(channel), beyond);
    }

    CubeTable curves_, cube_;
    std::vector<Rgb> rows_;  // Those of the curves come first.
};

}  // namespace

ColorCube parse_cube(std::string_view text, const std::string& file_name) {
    CubeReader reader;
    int line = 0;
    try {
        while (!text.empty()) {
            const size_t end = std::min(text.find_first_of("\r\n"), text.size());
            ++line;
            reader.read_line(text.substr(0, end));
            text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        }
        line = 0;
        return reader.finish();
    } catch (const Error& error) {
        throw Error(
            fmt::format("{}{}: {}", file_name, line > 0 ? fmt::format(":{}", line) : "", error.what()));
    }
}

}  // namespace framelane::stages
