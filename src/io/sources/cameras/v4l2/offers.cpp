#include "io/sources/cameras/v4l2/offers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/sources/cameras/v4l2/formats.hpp"

namespace framelane::io::v4l2 {
namespace {

using Lines = std::vector<std::string>;

/// Names that have something in common, in the order in which they came.
template <class Common>
class Groups {
 public:
  void add(const std::string& name, const Common& common) {
    auto group = std::ranges::find(groups_, common, &Group::first);
    if (group == groups_.end()) group = groups_.insert(group, {common, {}});
    if (std::ranges::find(group->second, name) == group->second.end()) group->second.push_back(name);
  }

  [[nodiscard]] auto begin() const { return groups_.begin(); }
  [[nodiscard]] auto end() const { return groups_.end(); }

 private:
  using Group = std::pair<Common, Lines>;
  std::vector<Group> groups_;
};

double rate_of(v4l2_fract interval) { return static_cast<double>(interval.denominator) / interval.numerator; }

Lines list_sizes(const Device& device, std::uint32_t fourcc) {
  Groups<Lines> by_rates;
  for (const Sizes& sizes : offered_sizes(device, fourcc)) {
    const Size largest{static_cast<int>(sizes.widths.most), static_cast<int>(sizes.heights.most)};
    Lines rates;
    for (const Rates& offered : offered_rates(device, fourcc, largest)) rates.push_back(offered.text());
    by_rates.add(sizes.text(), rates);
  }
  Lines lines;
  for (const auto& [rates, sizes] : by_rates) {
    const std::string at = rates.empty() ? "" : fmt::format(" at {} fps", fmt::join(rates, ", "));
    lines.push_back(fmt::format("  {}{}", fmt::join(sizes, ", "), at));
  }
  return lines;
}

}  // namespace

std::vector<std::uint32_t> offered_fourccs(const Device& device) {
  std::vector<std::uint32_t> fourccs;
  v4l2_fmtdesc entry{};
  entry.type = device.buffer_type();
  for (; device.ask(VIDIOC_ENUM_FMT, &entry); ++entry.index) fourccs.push_back(entry.pixelformat);
  return fourccs;
}

std::vector<Sizes> offered_sizes(const Device& device, std::uint32_t fourcc) {
  std::vector<Sizes> all;
  v4l2_frmsizeenum entry{};
  entry.pixel_format = fourcc;
  for (; device.ask(VIDIOC_ENUM_FRAMESIZES, &entry); ++entry.index) {
    if (entry.type != V4L2_FRMSIZE_TYPE_DISCRETE) {
      const v4l2_frmsize_stepwise& range = entry.stepwise;
      return {{{range.min_width, range.max_width, range.step_width},
               {range.min_height, range.max_height, range.step_height}}};
    }
    const auto [width, height] = entry.discrete;
    all.push_back({{width, width}, {height, height}});
  }
  return all;
}

std::vector<Rates> offered_rates(const Device& device, std::uint32_t fourcc, Size size) {
  std::vector<Rates> all;
  v4l2_frmivalenum entry{};
  entry.pixel_format = fourcc;
  entry.width = size.width;
  entry.height = size.height;
  for (; device.ask(VIDIOC_ENUM_FRAMEINTERVALS, &entry); ++entry.index) {
    const bool is_range = entry.type != V4L2_FRMIVAL_TYPE_DISCRETE;
    const v4l2_fract longest = is_range ? entry.stepwise.max : entry.discrete;
    const v4l2_fract shortest = is_range ? entry.stepwise.min : entry.discrete;
    if (longest.numerator != 0 && shortest.numerator != 0 && rate_of(longest) <= rate_of(shortest)) {
      all.push_back({rate_of(longest), rate_of(shortest)});
    }
    if (is_range) break;
  }
  return all;
}

Lines list_modes(const Device& device) {
  Groups<Lines> by_sizes;
  Lines unread;
  for (const std::uint32_t fourcc : offered_fourccs(device)) {
    if (is_readable(fourcc)) {
      by_sizes.add(name_of(fourcc), list_sizes(device, fourcc));
    } else {
      unread.push_back(name_of(fourcc));
    }
  }
  Lines lines;
  for (const auto& [sizes, formats] : by_sizes) {
    lines.push_back(fmt::format("{}", fmt::join(formats, ", ")));
    lines.insert(lines.end(), sizes.begin(), sizes.end());
  }
  if (lines.empty()) lines.push_back(fmt::format("only {}", fmt::join(unread, ", ")));
  return lines;
}

}  // namespace framelane::io::v4l2
