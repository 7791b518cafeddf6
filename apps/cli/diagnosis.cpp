#include "diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace framelane::cli {

std::string table_of(const Benchmark& figures) {
  constexpr const char* columns = "  {:<7} {:<5} {:>7} {:>9} {:>9} {:>9} {:>9} {:>9} {:>11}\n";
  std::string text =
      fmt::format("A frame of {}\n", name(figures.input)) +
      fmt::format(columns, "device", "fused", "kernels", "frame", "call", "host", "pageable", "floor", "over floor");
  for (const Timing& timing : figures.timings) {
    text += fmt::format(columns, name(timing.device), timing.is_fused ? "yes" : "no", timing.kernels,
                        name(timing.frame), name(timing.call), name(timing.host), name(timing.pageable),
                        name(timing.floor), fmt::format("{:.1f}x", timing.frame / timing.floor));
  }
  text += figures.advice + "\n";
  for (const std::string& note : figures.notes) text += fmt::format("note: {}\n", note);
  return text;
}

std::string table_of(std::span<const Finding> findings) {
  std::size_t width = 0;
  for (const Finding& finding : findings) width = std::max(width, finding.name.size());
  std::string text;
  for (const Finding& finding : findings) {
    const std::string head = fmt::format("{:{}}  {:<7}  ", finding.name, width, name(finding.status));
    text += head;
    for (const char c : finding.remedy.empty() ? finding.detail : finding.detail + "\n-> " + finding.remedy) {
      text += c;
      if (c == '\n') text.append(head.size(), ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace framelane::cli
