#include "pipeline/input/reader/folder_reader.hpp"

#include <cmath>

#include "kernels/error.hpp"
#include "pipeline/input/folder_listing.hpp"
#include "pipeline/libav/libav.hpp"

extern "C" {
#include <libavutil/parseutils.h>
}

namespace framelane {
namespace {

/// As for a numbered sequence, it is 25 unless the option says otherwise.
double rate_of(const InputSettings& input) {
    const auto option = input.options.find("framerate");
    AVRational rate{25, 1};
    if (option != input.options.end() && av_parse_video_rate(&rate, option->second.c_str()) < 0)
        throw UsageError("the option framerate must be a rate, such as 10 or 30000/1001");
    return av_q2d(rate);
}

}  // namespace

FolderReader::FolderReader(InputSettings input, Backend& backend, Log log, std::stop_token stop)
    : input_(std::move(input)),
      backend_(backend),
      log_(std::move(log)),
      stop_(std::move(stop)),
      files_(list_stills(input_.name, log_)),
      info_{.name = display_name(input_.name),
            .repeatable = true,
            .frame_rate = rate_of(input_),
            .duration = static_cast<double>(files_.size()) / rate_of(input_),
            .even_rate = true,
            .longest_step = 1 / rate_of(input_)},
      begin_(first_from(input_.start)),
      end_(std::min(first_from(input_.end.value_or(*info_.duration)),
                    begin_ + input_.frames.value_or(INT_MAX))),
      next_(begin_) {
    if (begin_ >= end_) throw Error(info_.name + ": no frame lies between the start and the end");
    if (input_.live == Live::on) log_.warn(info_.name + ": --live does nothing for a folder");
    // What is read ahead is wasted at each seek.
    const int useful =
        input_.will_seek ? 1 : std::clamp(backend.host_threads() / input_.inputs_on_device, 1, 16);
    decoders_.resize(std::min<int64_t>(input_.decoders > 0 ? input_.decoders : useful, end_ - begin_));
    std::ranges::generate(decoders_, [&] { return backend.fork(); });
}

void FolderReader::read_ahead() {
    for (int64_t index = next_ + std::ssize(under_way_); index < end_ && under_way_.size() < decoders_.size();
         ++index)
        under_way_.push_back(std::async(std::launch::async, &FolderReader::read, this, index,
                                        std::ref(*decoders_[index % decoders_.size()])));
}

int64_t FolderReader::first_from(double time) const {
    return std::llround(
        std::clamp(std::ceil(time * info_.frame_rate - 1e-3), 0.0, static_cast<double>(files_.size())));
}

void FolderReader::seek(SeekTarget target) {
    under_way_.clear();
    next_ = std::clamp(std::max(first_from(target.time), target.index), begin_, end_ - 1);
}

SourcePointer FolderReader::next(const std::stop_token& pause) {
    while (next_ < end_ && !stop_.stop_requested() && !pause.stop_requested()) {
        read_ahead();
        std::future<SourcePointer> oldest = std::move(under_way_.front());
        under_way_.pop_front();
        ++next_;
        try {
            SourcePointer frame = oldest.get();
            has_delivered_ |= frame != nullptr;
            if (frame) return with_first_size(*frame);
        } catch (const Error& error) {
            if (stop_.stop_requested()) break;
            log_.warn(std::string(error.what()) + "; it is left out");
            met_damage_ = true;
        }
    }
    if (next_ == end_ && !has_delivered_ && !stop_.stop_requested())
        throw Error(info_.name + ": no picture could be read");
    return nullptr;
}

/// A run may begin anywhere, so the first picture is read for that alone unless it is at hand.
SourcePointer FolderReader::with_first_size(SourceFrame frame) {
    for (int64_t index = 0; !first_size_; ++index) {
        try {
            const SourcePointer first = index < frame.index ? read(index, *backend_.fork()) : nullptr;
            first_size_ = first ? first->size : frame.size;
        } catch (const Error&) {
            continue;  // A whole run leaves it out too.
        }
    }
    frame.first_size = first_size_;
    return std::make_shared<const SourceFrame>(std::move(frame));
}

SourcePointer FolderReader::read(int64_t index, Backend& backend) {
    // Setting NVDEC up takes longer than decoding one picture without it.
    VideoReader reader({.name = files_[index], .decoder = DecoderChoice::software}, backend,
                       {.warn = log_.warn}, stop_);
    const SourcePointer still = reader.next();
    if (!still) return nullptr;
    if (reader.met_damage()) met_damage_ = true;
    const auto frame = std::make_shared<SourceFrame>(*still);
    frame->index = index;
    frame->time = static_cast<double>(index) / info_.frame_rate;
    frame->duration = 1 / info_.frame_rate;
    frame->clock = input_.clock ? std::optional(seconds_after(*input_.clock, frame->time)) : std::nullopt;
    frame->file = files_[index].filename();
    return frame;
}

}  // namespace framelane
