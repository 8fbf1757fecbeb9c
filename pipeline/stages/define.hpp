// Turns a plain struct into a stage type. The struct has:
//
//   static constexpr StageInfo info
//   void run(Step&)
//   static void declare(Params<Struct>&)   if it has parameters; their defaults are the member initialisers
//   void prepare()                         if it has something to check or load once they are set
//   void load(const Backend&)              if it may not run on every backend
//   Needs needs() const                    if it needs more than the frame's picture
//   void measure(MeasureStep&)             if `run` needs something from the device
//   void preroll(Step&)                   if it can remember a frame's boxes without the picture
//   void diagnose(const InputExtent&, const Log&) const   if it may have something to warn of
//   std::string misfit(const InputExtent&) const        if its boxes may be those of another video
//   Vocabulary vocabulary() const          if it detects
//   std::optional<Inference> inference() const     if it runs a network
//   Hiding hiding() const                  if it hides; the outputs then hold back the source
//   Deinterlacing deinterlacing() const    if it needs the fields, and the reader has to give them
#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/names.hpp"
#include "pipeline/chain/registry.hpp"

namespace framelane::stages {

template <class Definition>
class Params {
public:
    /// The member's type decides the kind: bool, int, double, an enum, a string (a file), `Names` or a list
    /// of doubles.
    template <class T, class Owner>
    void add(T Owner::* member, Param param) {
        const T initial = Definition{}.*member;
        if constexpr (std::is_enum_v<T>) {
            param.kind = ParamKind::choice;
            param.default_value = std::string(param.choices.at(static_cast<size_t>(initial)));
            setters_.push_back([member, choices = param.choices](Definition& stage, const Value& value) {
                stage.*member = static_cast<T>(std::ranges::find(choices, std::get<std::string>(value)) -
                                               choices.begin());
            });
        } else if constexpr (std::is_same_v<T, Names>) {
            param.kind = ParamKind::names;
            param.default_value = initial.text();
            setters_.push_back([member](Definition& stage, const Value& value) {
                stage.*member = Names(std::get<std::string>(value));
            });
        } else {
            using Stored = std::conditional_t<std::is_same_v<T, int>, double, T>;
            param.kind = kind_of<T>();
            param.default_value = static_cast<Stored>(initial);
            setters_.push_back([member](Definition& stage, const Value& value) {
                stage.*member = static_cast<T>(std::get<Stored>(value));
            });
        }
        if (param.slider.low == param.slider.high) param.slider = param.limits;
        params_.push_back(std::move(param));
    }

    const std::vector<Param>& table() const { return params_; }

    void apply(std::span<const Value> values, Definition& stage) const {
        for (size_t i = 0; i < setters_.size(); ++i) setters_[i](stage, values[i]);
    }

private:
    template <class T>
    static constexpr ParamKind kind_of() {
        if (std::is_same_v<T, bool>) return ParamKind::flag;
        if (std::is_same_v<T, int>) return ParamKind::integer;
        if (std::is_same_v<T, double>) return ParamKind::number;
        return std::is_same_v<T, std::string> ? ParamKind::file : ParamKind::list;
    }

    std::vector<Param> params_;
    std::vector<std::function<void(Definition&, const Value&)>> setters_;
};

template <class Definition>
class DefinedStage final : public Stage {
public:
    DefinedStage(const Params<Definition>& params, std::span<const Value> values) {
        params.apply(values, definition_);
        if constexpr (requires { definition_.prepare(); }) definition_.prepare();
    }

    Needs needs() const override {
        if constexpr (requires { definition_.needs(); }) return definition_.needs();
        return {};
    }

    void load([[maybe_unused]] Backend& backend) override {
        if constexpr (requires { definition_.load(backend); }) definition_.load(backend);
    }

    bool measures() const override { return has_measure; }

    void measure([[maybe_unused]] MeasureStep& step) override {
        if constexpr (has_measure) definition_.measure(step);
    }

    void run(Step& step) override { definition_.run(step); }

    void preroll(Step& step) override {
        if constexpr (requires { definition_.preroll(step); })
            definition_.preroll(step);
        else
            Stage::preroll(step);
    }

    void diagnose(const InputExtent& extent, const Log& log) const override {
        if constexpr (requires { definition_.diagnose(extent, log); }) definition_.diagnose(extent, log);
    }

    std::string misfit(const InputExtent& extent) const override {
        if constexpr (requires { definition_.misfit(extent); }) return definition_.misfit(extent);
        return "";
    }

    Vocabulary vocabulary() const override {
        if constexpr (Definition::info.detects) return definition_.vocabulary();
        return {};
    }

    std::optional<Inference> inference() const override {
        if constexpr (Definition::info.runs_network) return definition_.inference();
        return std::nullopt;
    }

private:
    static constexpr bool has_measure = requires { &Definition::measure; };

    Definition definition_;
};

template <class Definition>
const StageType& type_of() {
    static const Params<Definition> params = [] {
        Params<Definition> declared;
        if constexpr (requires { Definition::declare(declared); }) Definition::declare(declared);
        return declared;
    }();
    static const StageType type = [] {
        StageType described{Definition::info, params.table(),
                            [](std::span<const Value> values) -> std::unique_ptr<Stage> {
                                return std::make_unique<DefinedStage<Definition>>(params, values);
                            }};
        if constexpr (requires { &Definition::hiding; })
            described.hiding = [](std::span<const Value> values) {
                Definition stage;
                params.apply(values, stage);
                return stage.hiding();
            };
        if constexpr (requires { &Definition::deinterlacing; })
            described.deinterlacing = [](std::span<const Value> values) {
                Definition stage;
                params.apply(values, stage);
                return stage.deinterlacing();
            };
        return described;
    }();
    return type;
}

constexpr Range any_number{-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};

inline void check_heights(double min_height, double max_height) {
    if (max_height > 0 && max_height < min_height)
        throw UsageError("max_height must be 0 or at least min_height");
}

inline Param border_param() {
    return {.name = "border",
            .help = "What lies beyond the picture. A constant border is black.",
            .choices = {"reflect", "replicate", "constant", "wrap"}};
}

}  // namespace framelane::stages
