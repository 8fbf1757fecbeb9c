// Turns a class that derives from `Sink` into a sink type. The class has:
//
//   a constructor that takes a SinkContext
//   static constexpr Content content
//   static std::vector<std::string_view> extensions()
//
// Where it needs them, it also has `options`, `numbers_files`, `check_settings` and `configure_input` as
// static members. `SinkType` describes those. With a static `make`, it may leave some outputs to another
// class.
#pragma once

#include "pipeline/output/sink.hpp"

namespace framelane {

template <class Writer>
const SinkType& sink_type_of() {
    static const SinkType described = [] {
        SinkType type{.content = Writer::content, .extensions = Writer::extensions()};
        if constexpr (requires { Writer::numbers_files; }) type.numbers_files = Writer::numbers_files;
        if constexpr (requires { &Writer::options; }) type.options = Writer::options();
        if constexpr (requires { &Writer::check_settings; }) type.check_settings = Writer::check_settings;
        if constexpr (requires { &Writer::configure_input; }) type.configure_input = Writer::configure_input;
        if constexpr (requires { &Writer::make; })
            type.make = Writer::make;
        else
            type.make = [](const SinkContext& context) { return std::make_unique<Writer>(context); };
        return type;
    }();
    return described;
}

}  // namespace framelane
