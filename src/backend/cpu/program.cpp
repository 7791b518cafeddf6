#include "backend/cpu/program.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace framelane::cpu {
namespace {

Node copy_node(TrackId from, TrackId to, std::size_t bytes) {
  return {.inputs = {from},
          .outputs = {to},
          .reads_exactly = true,
          .writes_exactly = true,
          .run = [bytes](const Place& place, int y) { std::memcpy(place.out().row(y), place.in().row(y), bytes); }};
}

Node channel_node(std::vector<TrackId> inputs, std::vector<TrackId> outputs, ChannelRow function, int width) {
  const auto run = [function, width](const Place& place, int y) {
    std::array<const std::uint8_t*, most_channels> in{};
    std::array<std::uint8_t*, most_channels> out{};
    for (std::size_t i = 0; i < place.node.inputs.size(); ++i) in[i] = place.in(i).row(y);
    for (std::size_t i = 0; i < place.node.outputs.size(); ++i) out[i] = place.out(i).row(y);
    function(in.data(), out.data(), width);
  };
  return {.inputs = std::move(inputs),
          .outputs = std::move(outputs),
          .reads_exactly = true,
          .writes_exactly = true,
          .fetches_as_it_goes = true,
          .run = run};
}

/// Turns stages into nodes. It lets them work in the plan's buffers where they can, and copies rows where they cannot.
class Builder {
 public:
  Builder(const std::vector<graph::Plane>& planes, const graph::Pass& pass) : planes_(planes), pass_(pass) {}

  void add(const graph::Stage& stage) {
    for (const graph::PlaneId plane : stage.outputs) makers_[plane] = &stage;
    std::visit([&](const auto& work) { this->add(work, stage); }, stage.work);
  }

  Program finish() && {
    drop_unread_nodes();
    for (const auto& [from, to] : stores_) store_plane(from, to);
    provide_inputs();
    return std::move(program_);
  }

 private:
  TrackId add_ring(const graph::Plane& plane) { return program_.add({row_bytes(plane), plane.size.height}); }

  static Track in_buffer(graph::BufferId buffer, const graph::Plane& plane, int channels, int first_sample = 0) {
    return {.row_bytes = row_bytes(plane) * channels,
            .height = plane.size.height,
            .buffer = buffer,
            .offset = static_cast<std::size_t>(first_sample) * graph::bytes_of(plane.depth)};
  }

  [[nodiscard]] std::vector<TrackId> inputs_of(const graph::Stage& stage) const {
    std::vector<TrackId> inputs;
    inputs.reserve(stage.inputs.size());
    for (const graph::PlaneId plane : stage.inputs) inputs.push_back(track_of_.at(plane));
    return inputs;
  }

  template <class Work>
  void add(const Work& work, const graph::Stage& stage) {
    Wiring wiring{inputs_of(stage), {}, {}, {}};
    for (const graph::PlaneId plane : stage.outputs) {
      wiring.outputs.push_back(track_of_[plane] = add_ring(planes_[plane]));
    }
    if (!stage.inputs.empty()) wiring.from = planes_[stage.inputs.front()];
    if (!stage.outputs.empty()) wiring.to = planes_[stage.outputs.front()];
    lower(work, wiring, program_);
  }

  static void add(const graph::Custom& /*custom*/, const graph::Stage& /*stage*/) {
    throw std::logic_error("a custom pass is not an executor's");
  }

  static void add(const graph::Call& /*call*/, const graph::Stage& /*stage*/) {
    throw std::logic_error("a call is not an executor's");
  }

  static void add(const graph::Encode& /*encode*/, const graph::Stage& /*stage*/) {
    throw std::logic_error("the CPU does not encode inside a pass");
  }

  /// The loads of one buffer's channels share a node, which splits off all of them at once.
  void add(const graph::Load& load, const graph::Stage& stage) {
    const graph::Plane& plane = planes_[stage.outputs.front()];
    const int channel = load.offset % load.step;
    const int first_sample = load.offset - channel;
    std::vector<TrackId>& channels =
        channels_[{load.buffer, load.step, first_sample, plane.size.width, plane.size.height, plane.depth}];
    if (channels.empty()) {
      channels = split(program_.add(in_buffer(load.buffer, plane, load.step, first_sample)), plane, load.step);
    }
    track_of_[stage.outputs.front()] = channels[channel];
  }

  /// So do one step's fetches from one buffer.
  void add(const graph::Fetch& fetch, const graph::Stage& stage) {
    if (const graph::Sum* sum = sum_across(stage)) return add_means(sum->run, stage);
    const auto kind_of = [&](const graph::Stage& member) {
      const graph::Load& load = *load_under(pass_, member);
      return FetchKind{member.step, member.as<graph::Fetch>()->how.index(), load.buffer, load.step};
    };
    const graph::Load& load = *load_under(pass_, stage);
    std::vector<TrackId>& channels = fetched_[kind_of(stage)];
    if (channels.empty()) {
      Fetched pixels{program_, load.buffer, load.step, planes_[stage.inputs.front()], planes_[stage.outputs.front()]};
      for (const graph::Stage& other : pass_) {
        const auto* pad = other.fetches<graph::Pad>();
        if (pad != nullptr && kind_of(other) == kind_of(stage))
          pixels.fill.at(load_under(pass_, other)->offset) = pad->value;
      }
      channels = add_channels(fetch_node(fetch, pixels), pixels.to, load.step);
    }
    track_of_[stage.outputs.front()] = channels.at(load.offset);
  }

  void add_means(kernels::Run run, const graph::Stage& stage) {
    const TrackId input = track_of_.at(stage.inputs.front());
    const auto split_off =
        std::ranges::find_if(pixels_of_, [&](const auto& of) { return std::ranges::count(of.first, input); });
    const auto [inputs, pixels] =
        split_off != pixels_of_.end() ? *split_off : decltype(pixels_of_)::value_type({input}, input);
    std::vector<TrackId>& channels = means_[{stage.step, pixels}];
    if (channels.empty()) {
      const graph::Plane& plane = planes_[stage.outputs.front()];
      const auto count = static_cast<int>(inputs.size());
      Node node = means_across(run, plane, count);
      node.inputs = {pixels};
      channels = add_channels(std::move(node), plane, count);
    }
    track_of_[stage.outputs.front()] = channels.at(std::ranges::find(inputs, input) - inputs.begin());
  }

  /// Adds a node that makes interleaved pixels, and returns their channels.
  std::vector<TrackId> add_channels(Node node, const graph::Plane& plane, int count) {
    const TrackId pixels = program_.add({row_bytes(plane) * count, plane.size.height});
    node.outputs.insert(node.outputs.begin(), pixels);
    program_.nodes.push_back(std::move(node));
    return split(pixels, plane, count);
  }

  std::vector<TrackId> split(TrackId pixels, const graph::Plane& plane, int count) {
    std::vector<TrackId> channels{pixels};
    if (count > 1) {
      channels.resize(count);
      for (TrackId& channel : channels) channel = add_ring(plane);
      program_.nodes.push_back(
          channel_node({pixels}, channels, row_functions().split(plane.depth, count), plane.size.width));
      pixels_of_[channels] = pixels;
    }
    return channels;
  }

  void add(const graph::Store& store, const graph::Stage& stage) {
    const graph::Plane& plane = planes_[stage.inputs.front()];
    const auto channels = static_cast<int>(stage.inputs.size());
    const Track pixels = in_buffer(store.buffer, plane, channels);
    if (channels == 1) {
      stores_.emplace_back(track_of_.at(stage.inputs.front()), pixels);
    } else if (const auto whole = pixels_of_.find(inputs_of(stage)); whole != pixels_of_.end()) {
      stores_.emplace_back(whole->second, pixels);
    } else if (!add_repacking(stage, pixels)) {
      program_.nodes.push_back(channel_node(inputs_of(stage), {program_.add(pixels)},
                                            row_functions().merge(plane.depth, channels), plane.size.width));
    }
  }

  /// Where a store only reorders one buffer's bytes and adds constants, they need never be taken apart.
  bool add_repacking(const graph::Stage& store, const Track& to) {
    const graph::Plane& plane = planes_[store.inputs.front()];
    const auto* first = makers_.at(store.inputs.front())->as<graph::Load>();
    Repacking repacking{first != nullptr ? first->step : 0, static_cast<int>(store.inputs.size())};
    if (plane.depth != graph::Depth::byte || std::min(repacking.from_bytes, repacking.to_bytes) < 3) return false;
    for (int i = 0; i < Repacking::block_pixels * repacking.to_bytes; ++i) {
      const graph::Stage& maker = *makers_.at(store.inputs[i % repacking.to_bytes]);
      const auto* load = maker.as<graph::Load>();
      if (const auto* fill = maker.as<graph::Fill>()) {
        repacking.copies[i] = Repacking::no_byte;
        repacking.constants[i] = fill->value;
      } else if (load != nullptr && load->buffer == first->buffer && load->step == first->step &&
                 load->offset < load->step) {
        repacking.copies[i] = i / repacking.to_bytes * load->step + load->offset;
      } else {
        return false;
      }
    }
    const auto run = [repacking, function = row_functions().repack, width = plane.size.width](const Place& place,
                                                                                              int y) {
      function(repacking, place.in().row(y), place.out().row(y), width);
    };
    program_.nodes.push_back({.inputs = {program_.add(in_buffer(first->buffer, plane, first->step))},
                              .outputs = {program_.add(to)},
                              .reads_exactly = true,
                              .writes_exactly = true,
                              .run = run});
    return true;
  }

  /// A plane is made in its buffer only if nothing else needs it: two strips may both make the rows between them.
  void store_plane(TrackId from, const Track& to) {
    const auto stores = [from](const auto& store) { return store.first == from; };
    const auto reads = [from](const Node& node) { return std::count(node.inputs.begin(), node.inputs.end(), from); };
    const auto makes = [from](const Node& node) { return node.writes_exactly && node.outputs == std::vector{from}; };
    if (std::count_if(stores_.begin(), stores_.end(), stores) == 1 &&
        std::none_of(program_.nodes.begin(), program_.nodes.end(), reads) &&
        std::any_of(program_.nodes.begin(), program_.nodes.end(), makes)) {
      program_.tracks[from] = to;
    } else {
      program_.nodes.push_back(copy_node(from, program_.add(to), to.row_bytes));
    }
  }

  void drop_unread_nodes() {
    std::vector<bool> read(program_.tracks.size());
    for (const auto& store : stores_) read[store.first] = true;
    const auto matters = [&](TrackId output) { return read[output] || program_.tracks[output].buffer; };
    for (auto node = program_.nodes.end(); node != program_.nodes.begin();) {
      --node;
      if (node->finish || std::any_of(node->outputs.begin(), node->outputs.end(), matters)) {
        for (const TrackId input : node->inputs) read[input] = true;
      } else {
        node = program_.nodes.erase(node);
      }
    }
  }

  /// Gives each node the margins that it needs. It gets a copy of a track whose margins are another border's, or
  /// which lies in a buffer that the node would stray outside.
  void provide_inputs() {
    std::map<std::pair<TrackId, graph::Border>, TrackId> copies;
    for (Node& node : std::exchange(program_.nodes, {})) {
      const Margins& wanted = node.margins;
      for (TrackId& input : node.inputs) {
        const Track track = program_.tracks[input];
        const bool taken = !wanted.empty() && !track.margins.empty() && track.margins.border != wanted.border;
        if (taken || (track.buffer && !node.reads_exactly)) {
          const auto [copy, is_new] = copies.try_emplace({input, wanted.border}, program_.tracks.size());
          if (is_new) {
            program_.nodes.push_back(copy_node(input, program_.add({track.row_bytes, track.height}), track.row_bytes));
          }
          input = copy->second;
        }
        if (wanted.empty()) continue;
        Margins& margins = program_.tracks[input].margins;
        margins = {wanted.border, std::max(margins.left, wanted.left), std::max(margins.right, wanted.right),
                   wanted.width, wanted.sample_bits};
      }
      program_.nodes.push_back(std::move(node));
    }
  }

  const std::vector<graph::Plane>& planes_;
  const graph::Pass& pass_;
  Program program_;
  std::map<graph::PlaneId, const graph::Stage*> makers_;
  std::map<graph::PlaneId, TrackId> track_of_;
  /// By buffer, step, first sample, width, height and depth.
  std::map<std::tuple<graph::BufferId, int, int, int, int, graph::Depth>, std::vector<TrackId>> channels_;
  /// By step, kind, buffer and channels.
  using FetchKind = std::tuple<std::size_t, std::size_t, graph::BufferId, int>;
  std::map<FetchKind, std::vector<TrackId>> fetched_;
  /// By step and input.
  std::map<std::pair<std::size_t, TrackId>, std::vector<TrackId>> means_;
  /// The interleaved pixels that channels were split from.
  std::map<std::vector<TrackId>, TrackId> pixels_of_;
  /// The stores of single tracks, which wait until every reader is known.
  std::vector<std::pair<TrackId, Track>> stores_;
};

}  // namespace

const graph::Sum* sum_across(const graph::Stage& stage) {
  const auto* sum = stage.fetches<graph::Sum>();
  return sum != nullptr && sum->axis == graph::Axis::across ? sum : nullptr;
}

Program make_program(const std::vector<graph::Plane>& planes, const graph::Pass& pass) {
  Builder builder(planes, pass);
  for (const graph::Stage& stage : pass) builder.add(stage);
  Program program = std::move(builder).finish();
  for (Node& node : program.nodes) {
    const auto has_margins = [&](TrackId output) { return !program.tracks[output].margins.empty(); };
    std::ranges::copy_if(node.outputs, std::back_inserter(node.margined), has_margins);
  }
  return program;
}

}  // namespace framelane::cpu
