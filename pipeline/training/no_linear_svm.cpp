// For systems without LIBLINEAR.
#include "kernels/error.hpp"
#include "pipeline/training/linear_svm.hpp"

namespace framelane::training {

void require_solver() {
    throw Error("this build cannot train, because LIBLINEAR was not found when it was made");
}

HogTemplate fit_template(Size /*window*/, const Descriptors& /*positives*/, const Descriptors& /*negatives*/,
                         unsigned /*seed*/) {
    require_solver();
    return {};
}

}  // namespace framelane::training
