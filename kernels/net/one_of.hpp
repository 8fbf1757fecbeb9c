// Choosing among kernels that are compiled ahead.
#pragma once

namespace framelane::net {

/// It stands for the first of the constants that is at least its value.
template <int... Constants>
struct OneOf {
    int value;
};

/// Calls `use` with the choices as its template arguments.
template <int... Chosen, class Use>
void with_constants(Use use) {
    use.template operator()<Chosen...>();
}

template <int... Chosen, class Use, int... Constants, class... Rest>
void with_constants(Use use, OneOf<Constants...> choice, Rest... rest) {
    static_cast<void>(
        ((choice.value <= Constants && (with_constants<Chosen..., Constants>(use, rest...), true)) || ...));
}

}  // namespace framelane::net
