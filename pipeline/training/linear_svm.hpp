#pragma once

#include "kernels/detect/hog.hpp"

namespace framelane::training {

/// Throws `Error` in a build that cannot fit templates.
void require_solver();

using Descriptors = std::vector<std::vector<float>>;

/// A linear support vector machine, by LIBLINEAR. The same seed gives the same template.
HogTemplate fit_template(Size window, const Descriptors& positives, const Descriptors& negatives,
                         unsigned seed);

}  // namespace framelane::training
