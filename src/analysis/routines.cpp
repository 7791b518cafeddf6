#include "analysis/routines.hpp"

#include <array>
#include <tuple>
#include <utility>

#include "analysis/machine.hpp"
#include "kernels/analysis/background.hpp"
#include "kernels/analysis/marks.hpp"
#include "kernels/analysis/motion.hpp"

namespace framelane::analysis {
namespace {

using namespace kernels;

/// Deals out a buffer. Without one it only counts the bytes.
class Carver {
 public:
  explicit Carver(std::uint8_t* buffer = nullptr) : buffer_(buffer) {}

  template <class Item>
  Item* take(std::size_t count) {
    const std::size_t start = std::exchange(bytes_, bytes_ + (count * sizeof(Item) + 127) / 128 * 128);
    return buffer_ != nullptr ? reinterpret_cast<Item*>(buffer_ + start) : nullptr;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::uint8_t* buffer_;
  std::size_t bytes_ = 0;
};

/// The bytes that `carve` deals out.
template <class Carve>
std::size_t bytes_for(Carve carve) {
  Carver counter;
  carve(counter);
  return counter.bytes();
}

template <class Run>
std::shared_ptr<const Routine> routine(const char* header_name, Run launch_all) {
  struct Made final : Routine {
    Made(const char* header, Run run) : name(header), launch(std::move(run)) {}
    void run(const Ports& ports, Machine& machine) const override { launch(ports, machine); }
    [[nodiscard]] const char* header() const override { return name; }

    const char* name;
    Run launch;
  };
  return std::make_shared<Made>(header_name, std::move(launch_all));
}

Bytes bytes_of(PlaneView plane, Size size) { return {plane.data, plane.stride, size.width, size.height}; }

template <class Item>
List<Item> list_in(std::uint8_t* buffer) {
  return {reinterpret_cast<ListHead*>(buffer)};
}

std::size_t cells_of(Size size) {
  return std::size_t{1} * steps_to_cover(size.width, 2) * steps_to_cover(size.height, 2);
}

}  // namespace

Plan find_blobs(Size size, int least_area) {
  const auto carve = [size](Carver& scratch) {
    const int words = steps_to_cover(size.width, 32);
    const std::size_t all_words = std::size_t{1} * words * size.height;
    return std::pair{
        Runs{words, size.height, scratch.take<unsigned>(all_words), scratch.take<unsigned>(all_words),
             scratch.take<int>(16 * all_words), scratch.take<BlobSums>(cells_of({32 * words, size.height}))},
        scratch.take<int>(size.height)};
  };
  const auto run = [=](const Ports& ports, Machine& machine) {
    Carver scratch(ports.writes[1]);
    const auto [runs, counts] = carve(scratch);
    const int tiles = runs.words * steps_to_cover(size.height, 32);
    machine.launch(LabelTiles{bytes_of(ports.inputs[0], size), runs}, tiles);
    machine.launch(JoinTiles{runs}, tiles);
    machine.launch(GatherBlobs{runs}, size.height);
    machine.launch(CountBlobs{runs, least_area, counts}, size.height);
    machine.launch(ListBlobs{runs, counts, list_in<Blob>(ports.writes[0])}, size.height);
  };
  // No two regions share a 2x2 cell.
  const std::size_t most = std::min(cells_of(size), std::size_t{1} * size.width * size.height / least_area);
  return {routine("kernels/analysis/blobs.hpp", run), sizeof(ListHead) + most * sizeof(Blob), bytes_for(carve)};
}

Plan find_corners(Size size, const CornerSettings& settings) {
  const auto carve = [size](Carver& scratch) {
    Peaks peaks{size.width,
                size.height,
                scratch.take<Peaks::Counts>(1),
                scratch.take<Peaks::Cell>(cells_of(size)),
                nullptr,
                scratch.take<Key>(cells_of(size)),
                scratch.take<Key>(cells_of(size)),
                scratch.take<int>(1)};
    peaks.states = scratch.take<Key>(std::size_t{1} * peaks.words() * size.height);
    return peaks;
  };
  const auto run = [=](const Ports& ports, Machine& machine) {
    Carver scratch(ports.writes[1]);
    const Peaks peaks = carve(scratch);
    const Bytes picture = bytes_of(ports.inputs[0], size);
    const List<Corner> corners = list_in<Corner>(ports.writes[0]);
    const int tiles = steps_to_cover(size.width, ScoreTile::columns) * steps_to_cover(size.height, ScoreTile::rows);
    switch (settings.method) {
      case CornerMethod::shi_tomasi:
        machine.launch(FindShiTomasi{{picture, peaks, settings.quality}}, tiles);
        break;
      case CornerMethod::harris:
        machine.launch(FindHarris{{picture, peaks, settings.quality}}, tiles);
        break;
      case CornerMethod::fast:
        machine.launch(FindFast{{picture, peaks, settings.quality}}, tiles);
        break;
    }
    machine.launch(AdmitPeaks{peaks, settings.quality}, machine.teams(AdmitPeaks::warps));
    machine.launch(SpacePeaks{peaks, settings.distance}, machine.teams(SpacePeaks::warps));
    machine.launch(ChoosePeaks{peaks, settings.most, corners}, 1);
    machine.launch(RankPeaks{peaks, corners}, settings.most + ChoosePeaks::spare);
  };
  return {routine("kernels/analysis/corners.hpp", run), sizeof(ListHead) + settings.most * sizeof(Corner),
          bytes_for(carve)};
}

Plan follow_tracks(Size size, const CornerSettings& corners) {
  const auto carve = [=](Carver& scratch) {
    return std::tuple{scratch.take<Move>(corners.most), scratch.take<int>(Moves::proposals),
                      scratch.take<unsigned>(std::size_t{1} * steps_to_cover(size.width, 32) * size.height)};
  };
  const Pyramid shape{nullptr, size.width, size.height};
  const auto run = [=](const Ports& ports, Machine& machine) {
    Carver scratch(ports.writes[2]);
    const auto [all_moves, votes, occupied] = carve(scratch);
    const Tracks before{list_in<Track>(ports.is_first_frame ? nullptr : ports.reads[1]), corners.most};
    const Tracks now{list_in<Track>(ports.writes[0]), corners.most};
    FollowTracks follow{{}, {}, shape.levels(), before.list, all_moves, occupied};
    for (int level = 0; level < shape.levels(); ++level) {
      follow.before[level] = Pyramid{ports.reads[2], size.width, size.height}.at(level);
      const Bytes to = follow.now[level] = Pyramid{ports.writes[1], size.width, size.height}.at(level);
      const int rows = to.height + 2 * Pyramid::margin;
      level == 0 ? machine.launch(SmoothLevel{bytes_of(ports.inputs[0], size), to, occupied}, rows)
                 : machine.launch(HalveLevel{follow.now[level - 1], to}, rows);
    }
    if (!ports.is_first_frame) {
      const Moves moves{all_moves, before.list.head, {128 * (size.width - 1), 128 * (size.height - 1)}, votes};
      machine.launch(follow, corners.most);
      machine.launch(VoteOnMotion{moves}, Moves::proposals);
      machine.launch(FitMotion{moves, now.list.head}, 1);
    }
    machine.launch(RenewTracks{before, now, all_moves, list_in<Corner>(ports.reads[0]), occupied, corners.distance,
                               size.width, size.height},
                   1);
  };
  return {routine("kernels/analysis/motion.hpp", run),
          sizeof(ListHead) + Tracks{{}, corners.most}.trails_offset() + corners.most * sizeof(Trail), bytes_for(carve),
          static_cast<std::size_t>(shape.bytes_before(shape.levels()))};
}

Plan subtract_background(Size size, int channels, int threshold, int patience) {
  const auto run = [=](const Ports& ports, Machine& machine) {
    const auto backdrop = [&](std::uint8_t* state) {
      return Backdrop{reinterpret_cast<unsigned short*>(state), size.width, size.height};
    };
    const Backdrop before = backdrop(ports.is_first_frame ? nullptr : ports.reads[0]);
    const auto plane = [&](int channel) { return bytes_of(ports.inputs[channel % channels], size); };
    auto* gains = reinterpret_cast<int*>(ports.writes[1]);
    if (!ports.is_first_frame) machine.launch(MeasureExposure{{plane(0), plane(1), plane(2)}, before, gains}, channels);
    const auto subtract = [&]<int Channels>() {
      machine.launch(SubtractBackdrop<Channels>{{plane(0), plane(1), plane(2)},
                                                before,
                                                backdrop(ports.writes[0]),
                                                gains,
                                                threshold,
                                                patience,
                                                bytes_of(ports.outputs[0], size)},
                     size.height);
    };
    channels == 1 ? subtract.template operator()<1>() : subtract.template operator()<3>();
  };
  return {routine("kernels/analysis/background.hpp", run), 0, 3 * sizeof(int),
          sizeof(unsigned short) * (channels + 2) * size.width * size.height};
}

Plan mark(Items items, int most, Size from, Size to) {
  const auto run = [=](const Ports& ports, Machine& machine) {
    const auto ratio = [](int a, int b) { return static_cast<float>(a) / static_cast<float>(b); };
    // Video keeps the colour of nothing thinner than two pixels.
    const Canvas canvas{bytes_of(ports.outputs[0], to), ratio(to.width, from.width), ratio(to.height, from.height),
                        std::max(2, std::min(to.width, to.height) / 400)};
    const int teams = machine.teams(MarkBoxes::warps);
    const Tracks tracks{list_in<Track>(ports.reads[0]), most};
    machine.launch(ClearMarks{canvas.marks}, to.height);
    if (items == Items::blobs) return machine.launch(MarkBoxes{{canvas, list_in<Blob>(ports.reads[0]), {}}}, teams);
    if (items == Items::corners)
      return machine.launch(MarkCorners{{canvas, list_in<Corner>(ports.reads[0]), {}}}, teams);
    machine.launch(MarkTrails{{canvas, tracks.list, {tracks.trails()}}}, teams);
    machine.launch(MarkTracks{{canvas, tracks.list, {}}}, teams);
  };
  return {routine("kernels/analysis/marks.hpp", run)};
}

Plan deliver(Items items, std::size_t near_bytes) {
  constexpr std::array item_bytes{sizeof(Blob), sizeof(Corner), sizeof(Track)};
  constexpr int teams = 16;
  const auto run = [=](const Ports& ports, Machine& machine) {
    machine.launch(Deliver{reinterpret_cast<ListHead*>(ports.reads[0]),
                           static_cast<int>(item_bytes.at(static_cast<std::size_t>(items)) / 4),
                           reinterpret_cast<unsigned*>(ports.writes[0]), static_cast<Long>(near_bytes / 4),
                           reinterpret_cast<unsigned*>(ports.writes[1])},
                   std::min(teams, machine.teams(Deliver::warps)));
  };
  return {routine("kernels/analysis/basics.hpp", run)};
}

}  // namespace framelane::analysis
