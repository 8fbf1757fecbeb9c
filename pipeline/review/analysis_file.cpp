// The stored form of an `Analysis`: its own arrays, so that an hour is read in a moment.
#include <bit>
#include <istream>

#include "kernels/error.hpp"
#include "pipeline/review/analysis.hpp"

namespace framelane::review {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "framelane analysis 3\n";

class BinaryWriter {
public:
    explicit BinaryWriter(const std::function<void(std::string_view)>& take) : take_(take) {}

    template <class T>
    void value(const T& plain) const {
        take_({reinterpret_cast<const char*>(&plain), sizeof(T)});
    }
    void count(size_t number) const { value(static_cast<uint32_t>(number)); }

    template <class List>
    void list(const List& elements) const {
        count(elements.size());
        take_({reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(elements[0])});
    }

private:
    const std::function<void(std::string_view)>& take_;
};

class BinaryReader {
public:
    explicit BinaryReader(std::istream& stream) : stream_(stream) {}

    template <class T>
    T value() {
        T plain{};
        fill(&plain, sizeof(T));
        return plain;
    }
    uint32_t count() { return value<uint32_t>(); }
    bool flag() { return value<uint8_t>() != 0; }

    template <class List>
    List list() {
        constexpr uint32_t longest = 1 << 16;
        const uint32_t length = count();
        require(length <= longest);
        List elements(length, typename List::value_type{});
        fill(elements.data(), length * sizeof(elements[0]));
        return elements;
    }

    void fill(void* bytes, size_t length) {
        require(
            static_cast<bool>(stream_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(length))));
    }

    static void require(bool is_sound) {
        if (!is_sound) throw Error("the stored analysis is damaged, or of another version");
    }

private:
    std::istream& stream_;
};

}  // namespace

void Analysis::write(const std::function<void(std::string_view)>& take) const {
    static_assert(sizeof(PackedBox) == 48 && sizeof(FrameFacts) == 32, "no byte of these may be padding");
    // Only the thread that fills an analysis writes it, so readers need not be locked out meanwhile.
    const BinaryWriter out(take);
    take(signature);
    for (const auto* texts : {&labels_, &warnings_, &misfits_}) {
        out.count(texts->size());
        for (const std::string& text : *texts) out.list(text);
    }
    out.count(frames_.size());
    for (const PackedFrame& frame : frames_) {
        out.value(frame.facts);
        for (const bool flag : {frame.follows_cut, frame.follows_hard_cut, frame.keeps_cars})
            out.value(static_cast<uint8_t>(flag));
        out.list(frame.boxes);
        out.list(frame.findings);
        out.list(frame.stage_results);
    }
    out.count(track_index_.breaks.size());
    for (const Break& found : track_index_.breaks) out.value(found);
    out.count(portraits_.size());
    for (const auto& [track, portraits] : portraits_) {
        out.value(track);
        out.count(portraits.size());
        for (const auto& portrait : portraits) out.value(*portrait);
    }
}

void Analysis::read(std::istream& stored) {
    BinaryReader in(stored);
    std::string first_line(signature.size(), '\0');
    in.fill(first_line.data(), first_line.size());
    BinaryReader::require(first_line == signature);

    // Nobody sees a part of it, in case the rest turns out to be damaged.
    Analysis whole;
    for (auto* texts : {&whole.labels_, &whole.warnings_, &whole.misfits_})
        for (uint32_t left = in.count(); left > 0; --left) texts->push_back(in.list<std::string>());
    for (uint32_t left = in.count(); left > 0; --left) {
        PackedFrame frame{in.value<FrameFacts>(),
                          in.flag(),
                          in.flag(),
                          in.flag(),
                          in.list<std::vector<PackedBox>>(),
                          in.list<std::vector<PackedBox>>(),
                          in.list<std::string>()};
        const FrameFacts& facts = frame.facts;
        BinaryReader::require(facts.index >= 0 && facts.index < INT32_MAX &&
                              std::isfinite(facts.time + facts.duration));
        whole.append(std::move(frame));
    }
    for (uint32_t left = in.count(); left > 0; --left) {
        const Break& found = whole.track_index_.breaks.emplace_back(in.value<Break>());
        BinaryReader::require(found.frames.first > INT32_MIN && found.frames.last < INT32_MAX);
    }
    for (uint32_t left = in.count(); left > 0; --left) {
        Portraits& portraits = whole.portraits_[in.value<int64_t>()];
        for (uint32_t more = in.count(); more > 0; --more)
            portraits.push_back(std::make_shared<const Portrait>(in.value<Portrait>()));
    }
    BinaryReader::require(!whole.frames_.empty());

    const std::lock_guard lock(mutex_);
    labels_ = std::move(whole.labels_);
    warnings_ = std::move(whole.warnings_);
    misfits_ = std::move(whole.misfits_);
    frames_ = std::move(whole.frames_);
    portraits_ = std::move(whole.portraits_);
    track_index_ = std::move(whole.track_index_);
}

}  // namespace framelane::review
