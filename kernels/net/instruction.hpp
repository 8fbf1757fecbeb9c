// What follows a network's last convolutions is reshaping and a little arithmetic. Planning works out where
// each number of the outputs comes from, which leaves one instruction for each.
#pragma once

#include <cmath>

#include "kernels/arithmetic.hpp"

namespace framelane::net {

enum class Operand : uint8_t {
    constant,  ///< The bits of a float.
    half,      ///< The offset of a half in the workspace.
    sigmoid,   ///< The same, and its sigmoid is meant.
    single,    ///< The offset of a float.
};

enum class Operation : uint8_t { copy, add, subtract, multiply, divide, power, maximum, exp, sigmoid };

struct Instruction {
    uint32_t operands[2];
    Operand kinds[2];
    Operation operation;
};

HOST_DEVICE float apply(Operation operation, float left, float right = 0) {
    switch (operation) {
        case Operation::copy: break;
        case Operation::add: return left + right;
        case Operation::subtract: return left - right;
        case Operation::multiply: return left * right;
        case Operation::divide: return left / right;
        case Operation::power: return powf(left, right);
        case Operation::maximum: return fmaxf(left, right);
        case Operation::exp: return expf(left);
        case Operation::sigmoid: return 1 / (1 + expf(-left));
    }
    return left;
}

}  // namespace framelane::net
