#include <algorithm>
#include <bitset>
#include <numeric>
#include <random>

#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Measures);

template <class T>
std::vector<T> values_of(Backend& backend, const Array<T>& on_host) {
    backend.finish();
    return {on_host.begin(), on_host.end()};
}

/// Each ragged size, each width up to 130, and views at each small offset.
void for_each_view(Backend& backend, int channels,
                   const std::function<void(const HostImage&, ConstPixels)>& check) {
    const auto run = [&](Size size, int offset) {
        SCOPED_TRACE(testing::Message() << size << "x" << channels << ", offset " << offset);
        const HostImage image = noise(size, channels, size.width + offset);
        check(image, GuardedImage(backend, image, offset).view());
    };
    for (const Size size : ragged_sizes) run(size, 0);
    for (int width = 1; width <= 130; ++width) run({width, 3}, 0);
    for (int offset = 1; offset <= 9; ++offset) run({45, 19}, offset);
    run({1100, 290}, 0);
}

template <class Sum>
Sum entry_of(Backend& backend, ImageView<Sum> table, int x, int y) {
    Sum entry = 0;
    backend.copy(&table(x, y), &entry, sizeof(entry));
    backend.finish();
    return entry;
}

template <class Sum>
void expect_integral(Backend& backend, const HostImage& image, int channel, int power, ImageView<Sum> table) {
    HostImage bytes = download(backend, table.template as<uint8_t>());
    const ImageView<Sum> actual = bytes.view().as<Sum>();
    std::vector<uint64_t> expected(image.size.width);
    for (int y = 0; y < image.size.height; ++y) {
        uint64_t in_row = 0;
        for (int x = 0; x < image.size.width; ++x) {
            const uint64_t level = image.at(x, y, channel);
            in_row += power == 2 ? level * level : level;
            ASSERT_EQ(actual(x, y), expected[x] += in_row) << "at " << x << ", " << y;
        }
    }
}

TEST_P(Measures, IntegralsAreExact) {
    for (const int channels : {1, 4})
        for_each_view(backend(), channels, [&](const HostImage& image, ConstPixels view) {
            const int channel = channels / 2;
            const auto sums = backend().image<uint32_t>(image.size);
            const auto squares = backend().image<uint64_t>(image.size);
            backend().integral(view, channel, sums);
            backend().integral(view, channel, squares, Summand::squares);
            expect_integral<uint32_t>(backend(), image, channel, 1, sums);
            expect_integral<uint64_t>(backend(), image, channel, 2, squares);
        });
}

TEST_P(Measures, WhiteAt4kAnd8kDoesNotOverflow) {
    for (const Size size : {Size{4096, 2160}, {7680, 4320}}) {
        const Picture white = backend().image(size);
        fill(backend(), white, 255);
        const auto table = backend().image<uint64_t>(size);
        const auto area = static_cast<uint64_t>(size.area());
        backend().integral(white, 0, table, Summand::values);
        EXPECT_EQ(entry_of<uint64_t>(backend(), table, size.width - 1, size.height - 1), 255 * area);
        backend().integral(white, 0, table, Summand::squares);
        EXPECT_EQ(entry_of<uint64_t>(backend(), table, size.width - 1, size.height - 1), area * 255 * 255);

        const Statistics totals = values_of(backend(), statistics_of(backend(), white))[0];
        EXPECT_EQ(totals.sum, 255 * area);
        EXPECT_EQ(totals.square_sum, area * 255 * 255);
        // Here the 32-bit table has wrapped around, which differences of its entries must not show.
        const Picture means = window_means(backend(), white, 20, Border::reflect);
        EXPECT_EQ(values_of(backend(), statistics_of(backend(), means))[0].min.key, 255);
    }
}

TEST_P(Measures, HistogramsAreExact) {
    for (const int channels : {1, 4})
        for_each_view(backend(), channels, [&](const HostImage& image, ConstPixels view) {
            std::vector<uint32_t> expected;
            for (int c = 0; c < std::min(channels, 3); ++c)
                std::ranges::copy(reference::histogram(image, c), std::back_inserter(expected));
            EXPECT_EQ(values_of(backend(), histogram_of(backend(), view, Memory::host)), expected);
        });
}

void expect_statistics(Backend& backend, const HostImage& image, ConstPixels view, const HostImage* mask) {
    uint64_t sum = 0, square_sum = 0, count = 0;
    int least = -1, greatest = -1;
    for (int i = 0; i < std::ssize(image.bytes); ++i) {
        if (mask != nullptr && mask->bytes[i] == 0) continue;
        const uint64_t level = image.bytes[i];
        sum += level;
        square_sum += level * level;
        ++count;
        if (least < 0 || level < image.bytes[least]) least = i;
        if (greatest < 0 || level > image.bytes[greatest]) greatest = i;
    }
    const Statistics actual = values_of(
        backend, statistics_of(backend, view, mask != nullptr ? upload(backend, *mask) : Picture{}))[0];
    EXPECT_EQ(std::tuple(actual.sum, actual.square_sum, actual.count), std::tuple(sum, square_sum, count));
    if (count == 0) return;
    EXPECT_EQ(std::tuple(actual.min.key, actual.min.index), std::tuple(image.bytes[least], least));
    EXPECT_EQ(std::tuple(actual.max.key, actual.max.index), std::tuple(image.bytes[greatest], greatest));
}

TEST_P(Measures, StatisticsFindTheFirstOfEachExtreme) {
    for_each_view(backend(), 1, [&](const HostImage& image, ConstPixels view) {
        const HostImage sparse =
                            generate(image.size, 1,
                                     [](int x, int y, int /*c*/) { return (x / 3 + y) % 4 == 1 ? 9 : 0; }),
                        empty(image.size);
        for (const HostImage* mask : {static_cast<const HostImage*>(nullptr), &sparse, &empty})
            expect_statistics(backend(), image, view, mask);
    });
    const HostImage flat({640, 480}, 1, 7);
    expect_statistics(backend(), flat, upload(backend(), flat), nullptr);
}

TEST_P(Measures, ChannelSumsAndProfilesAreExact) {
    for (const int channels : {1, 4})
        for_each_view(backend(), channels, [&](const HostImage& image, ConstPixels view) {
            std::array<uint64_t, 4> sums{};
            for (size_t i = 0; i < image.bytes.size(); ++i) sums[i % channels] += image.bytes[i];
            const auto result = backend().array<ChannelSums>(1, Memory::host);
            backend().channel_sums(view, result.data());
            EXPECT_EQ(std::to_array(values_of(backend(), result)[0].at), sums);
            if (channels != 1) return;

            std::vector<uint32_t> rows(image.size.height), columns(image.size.width);
            for (size_t i = 0; i < image.bytes.size(); ++i) {
                rows[i / columns.size()] += image.bytes[i];
                columns[i % columns.size()] += image.bytes[i];
            }
            const auto found_rows = backend().array<uint32_t>(rows.size(), Memory::host);
            const auto found_columns = backend().array<uint32_t>(columns.size(), Memory::host);
            backend().profiles(view, found_rows.data(), found_columns.data());
            EXPECT_EQ(values_of(backend(), found_rows), rows);
            EXPECT_EQ(values_of(backend(), found_columns), columns);
        });
}

std::vector<HostImage> level_test_images() {
    std::vector<HostImage> images{HostImage({40, 24}, 1, 0), HostImage({40, 24}, 1, 93),
                                  HostImage({41, 24}, 1, 255)};
    for (const Size size : ragged_sizes) images.push_back(scene(size));
    return images;
}

TEST_P(Measures, EqualisationMatchesReference) {
    for (const HostImage& image : level_test_images())
        EXPECT_TRUE(images_near(download(backend(), equalized(backend(), upload(backend(), image))),
                                reference::equalize(image), 1));
}

TEST_P(Measures, EachLevelIsLookedUpExactly) {
    const HostImage table = noise({levels, 1}, 1, 2), image = noise({257, 67});
    const auto entries = backend().upload<uint8_t>(table.bytes);
    const HostImage expected =
        generate(image.size, 1, [&](int x, int y, int /*c*/) { return table.bytes[image.at(x, y)]; });
    EXPECT_TRUE(images_near(
        download(backend(), looked_up(backend(), upload(backend(), image), entries.data())), expected));
}

TEST_P(Measures, ClaheMatchesReference) {
    for (const HostImage& image : level_test_images())
        for (const auto& [tiles, clip] : {std::pair{8, 2.0}, {1, 0.0}, {3, 1000.0}, {5, 0.01}})
            EXPECT_TRUE(images_near(
                download(backend(), clahe_equalized(backend(), upload(backend(), image), tiles, clip)),
                reference::clahe(image, tiles, clip), 1))
                << tiles << " tiles, clip " << clip;
}

TEST_P(Measures, OtsuFindsTheBestLevel) {
    for (const HostImage& image : level_test_images()) {
        const auto level = backend().array<int>(1, Memory::host);
        const auto table = backend().array<uint8_t>(levels, Memory::host);
        backend().otsu_table(histogram_of(backend(), upload(backend(), image)).data(), false, level.data(),
                             table.data());
        const int expected = reference::otsu_level(image);
        EXPECT_EQ(values_of(backend(), level)[0], expected) << image.size;
        EXPECT_EQ(std::ranges::count(table, 0), expected + 1);
    }
}

TEST_P(Measures, DistancesAreExactAtAnyLength) {
    std::mt19937 random(5);
    for (const Size size : {Size{1, 1}, {31, 3}, {256, 70}, {257, 2}, {2500, 5}, {3, 5000}}) {
        std::vector<uint32_t> words(size.area() + size.width);
        for (uint32_t& word : words) word = random() >> 8;
        const auto memory = backend().upload<uint32_t>(words);
        for (const Metric metric : {Metric::l1, Metric::squared_l2, Metric::hamming}) {
            std::vector<uint64_t> expected(size.height);
            for (int64_t i = 0; i < size.area(); ++i) {
                const int64_t a = words[i % size.width], b = words[size.width + i];
                const uint64_t by_metric[] = {static_cast<uint64_t>(std::abs(a - b)),
                                              static_cast<uint64_t>((a - b) * (a - b)),
                                              std::bitset<32>(a ^ b).count()};
                expected[i / size.width] += by_metric[static_cast<int>(metric)];
            }
            const auto results = backend().array<uint64_t>(size.height, Memory::host);
            const ImageView<const uint32_t> one{memory.data(), {size.width, 1}},
                many{&memory[size.width], size, ptrdiff_t{4} * size.width};
            backend().distances(metric, one, many, results.data());
            EXPECT_EQ(values_of(backend(), results), expected) << size;
            std::ranges::fill(results, 0);
            backend().distances(metric, many, one, results.data());
            EXPECT_EQ(values_of(backend(), results), expected) << size;
        }
    }
}

TEST(MemoryPool, RecyclesBlocksAndFreesThoseLongUnused) {
    int live = 0;
    Buffer survivor;
    {
        MemoryPool pool([&](size_t bytes) { return ++live, operator new(bytes); },
                        [&](void* address) {
                            --live;
                            operator delete(address);
                        });
        pool.take(1 << 20);
        for (int i = 0; i < 1000; ++i) pool.take(5000 + i % 100);
        EXPECT_EQ(pool.allocations(), 2);
        survivor = pool.take(100'000);
        EXPECT_EQ(live, 2);
    }
    survivor.reset();
    EXPECT_EQ(live, 0);
}

}  // namespace
}  // namespace framelane::test
