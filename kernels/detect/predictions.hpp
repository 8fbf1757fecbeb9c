// A detection network's outputs, and picking from them what is worth the host's time.
#pragma once

#include <cmath>

#include "kernels/arithmetic.hpp"

namespace framelane {

/// A part of a tensor, in whichever order that is stored.
struct StridedMatrix {
    const float* data = nullptr;
    int row_step = 0, column_step = 1;

    HOST_DEVICE float operator()(int row, int column = 0) const {
        return data[int64_t{row} * row_step + int64_t{column} * column_step];
    }
};

/// How a row gives a class and its score.
enum class Scoring : uint8_t {
    best,            ///< The class with the highest score.
    product,         ///< The same, times the objectness.
    geometric_mean,  ///< The square root of that.
    softmax,         ///< Of logits, with a further one for "no object".
    each_sigmoid,    ///< Every class is a candidate of its own.
    labelled,        ///< The network has chosen, and there is one score.
};

struct Candidate {
    int table, row, label;
    float score;
    float box[4];  ///< As the network wrote it.
};

/// Each row is a possible object.
struct PredictionTable {
    Scoring scoring = Scoring::best;
    int rows = 0, classes = 1;
    StridedMatrix boxes, scores, objectness;
    /// If it is set, it holds the last two numbers of each box.
    StridedMatrix sizes;
    /// For `labelled`, one of these two.
    StridedMatrix labels;
    const int64_t* integer_labels = nullptr;

    HOST_DEVICE int items() const { return scoring == Scoring::each_sigmoid ? rows * classes : rows; }

    /// Fills in all but the table, if the item reaches the threshold.
    HOST_DEVICE bool read(int item, float threshold, Candidate& found) const {
        const int row = scoring == Scoring::each_sigmoid ? item / classes : item;
        // Nearly every row ends here, without a look at its classes.
        if (scoring == Scoring::product && objectness(row) < threshold) return false;
        found.row = row;
        found.label = label_of(item);
        found.score = score_of(row, found.label);
        const bool is_kept = found.score >= threshold;
        for (int i = 0; is_kept && i < 4; ++i)
            found.box[i] = i >= 2 && sizes.data != nullptr ? sizes(row, i - 2) : boxes(row, i);
        return is_kept;
    }

private:
    HOST_DEVICE int label_of(int item) const {
        if (scoring == Scoring::each_sigmoid) return item % classes;
        if (scoring == Scoring::labelled)
            return integer_labels != nullptr ? static_cast<int>(integer_labels[item])
                                             : static_cast<int>(fminf(fmaxf(labels(item), 0), 1e6F));
        int best = 0;
        for (int label = 1; label < classes; ++label)
            if (scores(item, label) > scores(item, best)) best = label;
        return best;
    }

    HOST_DEVICE float score_of(int row, int label) const {
        const float own = scores(row, scoring == Scoring::labelled ? 0 : label);
        if (scoring == Scoring::product) return own * objectness(row);
        if (scoring == Scoring::geometric_mean)
            return sqrtf(clamped(own, 0.0F, 1.0F) * clamped(objectness(row), 0.0F, 1.0F));
        if (scoring == Scoring::each_sigmoid) return 1 / (1 + expf(-own));
        if (scoring != Scoring::softmax) return own;
        float sum = 0;
        for (int other = 0; other <= classes; ++other) sum += expf(scores(row, other) - own);
        return 1 / sum;
    }
};

/// One table, or one for each stride.
struct Predictions {
    static constexpr int most_tables = 3;

    PredictionTable tables[most_tables];

    HOST_DEVICE int items() const { return tables[0].items() + tables[1].items() + tables[2].items(); }

    /// Returns whether the item reaches the threshold. Only then is `found` whole.
    HOST_DEVICE bool read(int item, float threshold, Candidate& found) const {
        for (found.table = 0; found.table < most_tables; ++found.table) {
            const PredictionTable& table = tables[found.table];
            if (item < table.items()) return table.read(item, threshold, found);
            item -= table.items();
        }
        return false;
    }
};

}  // namespace framelane
