// Associative operators for reductions and scans, and the values they work on. Both backends use them.
#pragma once

#include "kernels/arithmetic.hpp"

namespace framelane::core {

struct Sum {
    template <class T>
    HOST_DEVICE T operator()(T a, T b) const {
        return static_cast<T>(a + b);
    }
};

struct Min {
    template <class T>
    HOST_DEVICE T operator()(T a, T b) const {
        return lesser(a, b);
    }
};

struct Max {
    template <class T>
    HOST_DEVICE T operator()(T a, T b) const {
        return greater(a, b);
    }
};

/// Several values of one type, combined element by element with `Each`.
template <class T, int Count>
struct Values {
    T at[Count];
};

template <class Op>
struct Each {
    template <class T, int Count>
    HOST_DEVICE Values<T, Count> operator()(Values<T, Count> a, const Values<T, Count>& b) const {
        UNROLL
        for (int i = 0; i < Count; ++i) a.at[i] = Op{}(a.at[i], b.at[i]);
        return a;
    }
};

/// Reduces a struct with one operator per member: `Members<Member<&S::sum, Sum>, Member<&S::low, Min>>`.
template <auto Pointer, class Op>
struct Member {
    template <class T>
    HOST_DEVICE static void combine(T& a, const T& b) {
        a.*Pointer = Op{}(a.*Pointer, b.*Pointer);
    }
};

template <class... Member>
struct Members {
    template <class T>
    HOST_DEVICE T operator()(T a, const T& b) const {
        (Member::combine(a, b), ...);
        return a;
    }
};

/// A key and where it was found. `Least` and `Greatest` take any struct with these two members, and carry
/// its other members along as values. Several keys are a struct of these under `Members`.
template <class Key>
struct Located {
    Key key;
    int index;
};

/// Ties go to the lower index, so the winner does not depend on the order of combining.
struct Least {
    template <class T>
    HOST_DEVICE T operator()(T a, T b) const {
        return b.key < a.key || (b.key == a.key && b.index < a.index) ? b : a;
    }
};

struct Greatest {
    template <class T>
    HOST_DEVICE T operator()(T a, T b) const {
        return b.key > a.key || (b.key == a.key && b.index < a.index) ? b : a;
    }
};

}  // namespace framelane::core
