#include "backend/cuda/constants.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "codec/jpeg.hpp"

namespace framelane::cuda {
namespace {

using kernels::TapPair;

struct PairShape {
  int width;
  int step;
  int pixels;
  kernels::PairTable table;
};

/// The entries of a `kernels::PairTable`, or nothing if `sharing` outputs do not always find their taps in one window.
std::optional<std::vector<TapPair>> pair_entries(const graph::Taps& taps, const PairShape& shape, int sharing) {
  const int outputs = static_cast<int>(taps.first.size());
  const int window_words = shape.step == 3 ? 3 : 2;
  const int last_start = std::max((shape.width * shape.step + 3) / 4 - window_words, 0);
  std::vector<TapPair> entries(static_cast<std::size_t>(shape.table.pairs) * shape.table.outputs);

  for (int pair = 0; pair < shape.table.pairs; ++pair) {
    // Outputs past the last repeat it, and a tap past the last repeats it with no weight.
    const auto byte_of = [&](int x, int tap) {
      return (taps.first[std::min(x, outputs - 1)] + std::min(2 * pair + tap, taps.count - 1)) * shape.step;
    };
    const auto weight_of = [&](int x, int tap) {
      const int index = 2 * pair + tap;
      return index < taps.count ? static_cast<unsigned>(taps.weights[std::min(x, outputs - 1) * taps.count + index])
                                : 0;
    };
    for (int x = 0; x < shape.table.outputs; ++x) {
      const int leader = byte_of(x - x % sharing, 0);
      const int word = std::min(leader / 4, last_start);
      const int skipped = shape.step == 3 ? std::min(leader - 4 * word, 4) : 0;
      const int start = 4 * word + skipped;
      if (byte_of(x, 1) + shape.step > start + 8) return std::nullopt;

      const auto entry = [&](int at) -> TapPair& {
        return entries[shape.table.index(pair, at, shape.pixels, sharing)];
      };
      const auto nibbles = static_cast<unsigned>((byte_of(x, 0) - start) | (byte_of(x, 1) - start) << 4);
      entry(x) = {(weight_of(x, 0) & 0xffff) | weight_of(x, 1) << 16,
                  static_cast<unsigned>(word) << 16 | 8 * skipped << 8 | nibbles};
      if (sharing > 1 && x % 2 == 1) entry(x - 1).window |= nibbles << 8;
    }
  }
  return entries;
}

kernels::ComponentTables component_tables(const codec::JpegCoding& coding, std::size_t table) {
  const auto gain = [](int k) { return k == 0 ? std::sqrt(8.0) : 4 * std::cos(k * std::numbers::pi / 16); };
  const auto entry = [](codec::JpegCoding::Code code, int value_bits) {
    return code.bits << value_bits << 5 | (code.length + value_bits);
  };
  // Makes halves round away from zero, as in libjpeg. They are common in DC, where rounding them to even costs
  // smooth pictures 0.08 dB at quality 95.
  constexpr double past_ties = 1 + 4e-6;
  const codec::JpegCoding::Codes& ac = coding.ac.at(table);
  kernels::ComponentTables tables{};
  for (int i = 0; i < 64; ++i) {
    const int at = kernels::zigzag(i);
    tables.factors[i] = static_cast<float>(past_ties / (coding.steps.at(table)[i] * gain(at / 8) * gain(at % 8)));
  }
  for (int size = 0; size < 16; ++size) {
    tables.codes[kernels::first_dc_symbol + size] = entry(coding.dc.at(table)[size], size);
    for (int zeros = 0; zeros < 16; ++zeros) tables.codes[16 * zeros + size] = entry(ac[16 * zeros + size], size);
    const int exponent = 126 + size;
    for (int zeros = 0; zeros < 63; ++zeros) {
      tables.run_lengths[zeros][exponent % 16] =
          zeros / 16 * ac[kernels::sixteen_zeros].length + ac[zeros % 16 * 16 + size].length + size;
    }
  }
  return tables;
}

}  // namespace

template <class Entry>
Entry* Constants::keep(const std::vector<Entry>& entries) {
  return reinterpret_cast<Entry*>(memory_.emplace_back(upload_(std::as_bytes(std::span(entries)))).get());
}

template <class Entry>
const Entry* Constants::keep_once(const std::vector<Entry>& entries) {
  void*& address = uploaded_[&entries];
  if (address == nullptr) address = keep(entries);
  return static_cast<const Entry*>(address);
}

const int* Constants::table(const std::vector<int>& entries) { return keep_once(entries); }

const kernels::MapEntry* Constants::map(const std::vector<kernels::MapEntry>& entries) { return keep_once(entries); }

kernels::TapTable Constants::taps(const graph::Taps& taps) {
  return {table(taps.first), table(taps.weights), taps.count};
}

Constants::Pairs Constants::pairs(const graph::Taps& taps, int width, int step, int pixels) {
  const std::tuple key{&taps, width, step, pixels};
  const int outputs = (static_cast<int>(taps.first.size()) + pixels - 1) / pixels * pixels;
  const PairShape shape{width, step, pixels, {nullptr, outputs, (taps.count + 1) / 2}};
  // One output's two taps always fit, so this ends with a sharing of 1 at the latest.
  for (int sharing = step == 3 ? 1 : 4; !pairs_.contains(key); sharing /= 2) {
    if (const auto entries = pair_entries(taps, shape, sharing)) {
      pairs_[key] = {{keep(*entries), outputs, shape.table.pairs}, sharing};
    }
  }
  return pairs_.at(key);
}

Constants::Jpeg Constants::jpeg(const graph::Encode& encode, Size size, const kernels::JpegShape& shape) {
  if (const auto known = jpegs_.find(&encode); known != jpegs_.end()) return known->second;
  codec::JpegCoding coding = codec::jpeg_coding({encode.format, size}, encode.quality, shape.mcus());
  const auto header_bytes = static_cast<int>(coding.header.size());
  coding.header.resize(header_bytes + 2 * sizeof(unsigned));
  const int intervals = shape.intervals({size.width, size.height});
  const kernels::JpegTables tables{
      {component_tables(coding, 0), component_tables(coding, shape.components > 1 ? 1 : 0)}};
  return jpegs_[&encode] = {
             .tables = keep(std::vector{tables}),
             .ledger = {keep(std::vector<unsigned>(2)), keep(std::vector<unsigned>(intervals)),
                        keep(std::vector<unsigned long long>(intervals / kernels::intervals_in_a_group + 1))},
             .header = reinterpret_cast<const unsigned*>(keep(coding.header)),
             .header_bytes = header_bytes};
}

unsigned* Constants::counts(const graph::Reduce& reduce, graph::Depth depth) {
  void*& address = uploaded_[&reduce];
  if (address == nullptr) address = keep(std::vector<unsigned>(top_of(depth) + 2));
  return static_cast<unsigned*>(address);
}

}  // namespace framelane::cuda
