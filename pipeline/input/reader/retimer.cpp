#include "pipeline/input/reader/retimer.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/input/reader/pulldown.hpp"

namespace framelane {
namespace {

class FieldRetimer final : public Retimer {
public:
    double factor() const override { return 2; }
    bool allows_skipping() const override { return true; }

    void add(const SourceFrame& coded) override {
        first_ = std::make_shared<SourceFrame>(coded);
        first_->index *= 2;
        first_->duration /= 2;
        second_ = std::make_shared<SourceFrame>(*first_);
        second_->is_second_field = true;
        ++second_->index;
        second_->time += first_->duration;
    }

    std::shared_ptr<SourceFrame> take() override { return std::exchange(first_ ? first_ : second_, nullptr); }

    SeekTarget rewind_for(SeekTarget target) override {
        first_ = second_ = nullptr;
        return {target.time, target.index / 2};
    }

private:
    std::shared_ptr<SourceFrame> first_, second_;
};

/// Edits change how many frames the film has, so its numbers are found by looking at every coded frame once.
class FilmRetimer final : public Retimer {
public:
    FilmRetimer(Backend& backend, double frame_rate, FieldOrder order, bool will_seek)
        : backend_(backend), field_seconds_(0.5 / frame_rate), order_(order), will_seek_(will_seek) {}

    double factor() const override { return 0.8; }
    bool allows_skipping() const override { return false; }

    void add(const SourceFrame& coded) override {
        SourceFrame& own = coded_.emplace_back(coded);
        static_cast<Samples&>(own) = unpacked(backend_, coded);
        if (order_ != FieldOrder::progressive) own.field_order = order_;
        if (own.field_order == FieldOrder::progressive) own.field_order = FieldOrder::top_first;
        if (coded.index == scored_)
            score(own);
        else
            backend_.finish();
    }

    void finish() override {
        if (!std::exchange(is_finished_, true)) finder_.finish();
        // A video of one frame, or of nothing but cuts, still gives a frame.
        collect();
        if (first_ + std::ssize(found_) == 0 && !coded_.empty())
            found_.push_back({2 * coded_.front().index, coded_.front().time, true});
    }

    std::shared_ptr<SourceFrame> take() override {
        collect();
        const int64_t place = next_ - first_;
        if (place >= std::ssize(found_) - (is_finished_ ? 0 : 1)) return nullptr;
        const FilmFrame film = found_[place];
        while (!coded_.empty() && coded_.front().index < film.field / 2) coded_.pop_front();
        if (std::ssize(coded_) <= film.field % 2) return nullptr;

        auto frame =
            std::make_shared<SourceFrame>(film.field % 2 == 0 ? coded_[0] : joined(coded_[0], coded_[1]));
        if (!film.is_combed) frame->field_order = FieldOrder::progressive;
        frame->index = next_++;
        frame->time = film.time;
        frame->duration =
            place + 1 < std::ssize(found_) ? found_[place + 1].time - film.time : 2.5 * field_seconds_;
        for (; !will_seek_ && first_ < next_; ++first_) found_.pop_front();
        return frame;
    }

    SeekTarget rewind_for(SeekTarget target) override {
        coded_.clear();
        if (found_.empty()) return {};
        const int64_t by_time =
            std::ranges::upper_bound(found_, target.time, {}, &FilmFrame::time) - found_.begin() - 1;
        next_ = std::clamp<int64_t>(std::max(by_time, target.index), 0, std::ssize(found_) - 1);
        return {.index = found_[next_].field / 2};
    }

private:
    void collect() {
        while (const auto frame = finder_.take()) found_.push_back(*frame);
    }

    void score(const SourceFrame& coded) {
        StoredPicture stored = coded;
        stored.orientation = {};
        stored.size = stored.size_in_samples();
        const Picture luma = stored.make_luma(backend_);
        const Size blocks{ceil_div(luma.size.width, CompareFields::side),
                          ceil_div(luma.size.height, CompareFields::side)};
        const auto scores = backend_.image<FieldScore>({blocks.width, 2 * blocks.height}, 1, Memory::host);
        backend_.for_each_pixel(blocks,
                                CompareFields{last_luma_.size == luma.size ? last_luma_ : luma, luma,
                                              coded.field_order == FieldOrder::bottom_first ? 1 : 0, scores});
        backend_.finish();
        last_luma_ = luma;
        ++scored_;

        // On many DVDs the frames are whole, and every other one is only marked to be shown longer.
        const bool is_whole = std::exchange(last_repeats_, coded.repeats_field) || coded.repeats_field;
        for (const int field : {0, 1}) {
            PulldownFinder::Field scored{
                {},
                coded.time + (field + (coded.repeats_field ? 0.5 : 0)) * field_seconds_,
                field_seconds_,
                is_whole};
            for (int row = field * blocks.height; row < (field + 1) * blocks.height; ++row)
                scored.blocks.insert(scored.blocks.end(), scores.row(row), scores.row(row) + blocks.width);
            finder_.add(std::move(scored));
        }
    }

    /// Of the second field of one and the first of the next.
    SourceFrame joined(const SourceFrame& earlier, const SourceFrame& later) {
        SourceFrame result = later;
        if (!earlier.is_like(later)) return result;
        const bool is_top_later = later.field_order == FieldOrder::top_first;
        static_cast<Samples&>(result) =
            woven(backend_, is_top_later ? later : earlier, is_top_later ? earlier : later);
        result.field_order = reversed(later.field_order);
        backend_.finish();
        return result;
    }

    Backend& backend_;
    double field_seconds_;
    FieldOrder order_;
    bool will_seek_;
    PulldownFinder finder_;
    std::deque<SourceFrame> coded_;
    Picture last_luma_;
    int64_t scored_ = 0;
    bool last_repeats_ = false, is_finished_ = false;
    std::deque<FilmFrame> found_;
    int64_t first_ = 0, next_ = 0;  // The numbers of the first of those, and of the next to be given.
};

}  // namespace

std::unique_ptr<Retimer> make_field_retimer() {
    return std::make_unique<FieldRetimer>();
}

std::unique_ptr<Retimer> make_film_retimer(Backend& backend, double frame_rate, FieldOrder order,
                                           bool will_seek) {
    return std::make_unique<FilmRetimer>(backend, frame_rate, order, will_seek);
}

}  // namespace framelane
