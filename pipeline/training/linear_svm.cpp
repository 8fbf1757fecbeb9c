#include "pipeline/training/linear_svm.hpp"

#include <linear.h>

#include <cstdlib>
#include <memory>

namespace framelane::training {

void require_solver() {}

HogTemplate fit_template(Size window, const Descriptors& positives, const Descriptors& negatives,
                         unsigned seed) {
    // The bias is learnt as the weight of a constant feature. A large one keeps it from being held back.
    constexpr double bias_feature = 10;
    const auto length = static_cast<int>(positives.at(0).size());
    std::vector<feature_node> nodes;
    nodes.reserve((positives.size() + negatives.size()) * (length + 2));
    std::vector<feature_node*> rows;
    std::vector<double> classes;
    for (const Descriptors* group : {&positives, &negatives})
        for (const std::vector<float>& descriptor : *group) {
            rows.push_back(nodes.data() + nodes.size());
            classes.push_back(group == &positives ? 1 : -1);
            for (int i = 0; i < length; ++i) nodes.push_back({i + 1, descriptor[i]});
            nodes.insert(nodes.end(), {{length + 1, bias_feature}, {-1, 0}});
        }

    const problem data{static_cast<int>(rows.size()), length + 1, classes.data(), rows.data(), bias_feature};
    parameter settings{};
    settings.solver_type = L2R_L1LOSS_SVC_DUAL;
    settings.eps = 0.1;

    settings.C = 0.01;  // Dalal and Triggs' C.
    set_print_string_function([](const char* /*line*/) {});
    std::srand(seed);  // It shuffles with `rand`.
    const auto release = [](model* fitted) { free_and_destroy_model(&fitted); };
    const std::unique_ptr<model, decltype(release)> fitted(::train(&data, &settings));

    const int positive = fitted->label[0] == 1 ? 0 : 1;
    HogTemplate result{window, std::vector<float>(length),
                       static_cast<float>(get_decfun_bias(fitted.get(), positive))};
    for (int i = 0; i < length; ++i)
        result.weights[i] = static_cast<float>(get_decfun_coef(fitted.get(), i + 1, positive));
    return result;
}

}  // namespace framelane::training
