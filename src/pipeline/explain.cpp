#include "pipeline/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/executor.hpp"
#include "pipeline/engine.hpp"

namespace framelane {
namespace {

std::string bytes_in_words(std::size_t bytes) {
  const auto amount = static_cast<double>(bytes);
  if (bytes < 1000) return fmt::format("{} bytes", bytes);
  return bytes < 1'000'000 ? fmt::format("{:.1f} kB", amount / 1e3) : fmt::format("{:.1f} MB", amount / 1e6);
}

std::size_t bytes_in(const std::set<graph::BufferId>& buffers, const graph::Plan& plan) {
  std::size_t bytes = 0;
  for (const graph::BufferId id : buffers) bytes += plan.buffers[id].shape.row_bytes * plan.buffers[id].shape.rows;
  return bytes;
}

std::string steps_in(const graph::Pass& pass, std::span<const std::string> step_texts) {
  std::set<std::size_t> steps;
  for (const graph::Stage& stage : pass) {
    if (!stage.as<graph::Load>() && !stage.as<graph::Store>() && !stage.as<graph::Fill>()) steps.insert(stage.step);
  }
  std::vector<std::string_view> texts;
  for (const std::size_t step : steps) texts.emplace_back(step_texts[step]);
  return texts.empty() ? "copy" : fmt::format("{}", fmt::join(texts, " | "));
}

std::string describe(const graph::Pass& pass, const graph::Plan& plan, std::span<const std::string> step_texts) {
  std::set<graph::BufferId> read;
  std::set<graph::BufferId> written;
  for (const graph::Stage& stage : pass) {
    if (const auto* load = stage.as<graph::Load>()) read.insert(load->buffer);
    if (const auto* store = stage.as<graph::Store>()) written.insert(store->buffer);
  }
  const std::string steps = steps_in(pass, step_texts);
  if (const graph::Call* call = graph::call_in(pass)) return fmt::format("{}  (lends {})", steps, name(call->type));
  if (graph::custom_stage(pass) != nullptr) {
    const int kernels = analysis::kernel_count(pass);
    return fmt::format("{}  ({} kernel{} of its own)", steps, kernels, kernels == 1 ? "" : "s");
  }
  const bool encodes = pass.back().as<graph::Encode>() != nullptr;
  return fmt::format("{}  (reads {}, writes {})", steps, bytes_in_words(bytes_in(read, plan)),
                     encodes ? "JPEG to the host" : bytes_in_words(bytes_in(written, plan)));
}

}  // namespace

std::vector<std::string> steps_by_pass(const graph::Plan& plan, std::span<const std::string> step_texts) {
  std::vector<std::string> passes;
  for (const graph::Pass& pass : plan.passes) passes.push_back(steps_in(pass, step_texts));
  return passes;
}

std::string explanation(const language::Lowered& lowered, const graph::Plan& plan, Device device) {
  const graph::Graph& graph = lowered.graph;
  std::size_t column = 0;
  for (const std::string& step : graph.steps) column = std::max(column, step.size());

  std::string text = "Steps\n";
  for (std::size_t i = 0; i < graph.steps.size(); ++i) {
    text += fmt::format("  {:{}}  -> {}\n", graph.steps[i], column, lowered.results[i]);
  }
  if (!graph.rewrites.empty()) text += fmt::format("Rewrites\n  {}\n", fmt::join(graph.rewrites, "\n  "));
  text += device.kind == Device::Kind::cuda ? "Kernels on the GPU\n" : "Passes on the CPU\n";
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    text += fmt::format("  {}. {}\n", i + 1, describe(plan.passes[i], plan, graph.steps));
  }
  return text +
         fmt::format("Memory\n  {} of state and intermediate planes\n", bytes_in_words(working_bytes(plan.buffers)));
}

}  // namespace framelane
