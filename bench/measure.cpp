#include "measure.hpp"

#include <algorithm>
#include <list>

#include "check.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

constexpr int rounds = 5;
constexpr int timed_calls = 64;

/// Tightly packed frames of one type, each aligned as an allocation of its own would be.
class Sets {
 public:
  Sets(const Rig& rig, const FrameType& type, int count)
      : pitch_((packed_bytes(type) / alignment + 1) * alignment),
        memory_(rig.is_gpu() ? Memory::device : Memory::host),
        bytes_(rig.allocate(pitch_ * count)),
        count_(count) {}

  [[nodiscard]] std::vector<View> views(const FrameType& type) const {
    std::vector<View> views(count_);
    for (int set = 0; set < count_; ++set) views[set] = View::of(type, bytes_.get() + set * pitch_, 0, memory_);
    return views;
  }

 private:
  static constexpr std::size_t alignment = 512;

  std::size_t pitch_;
  Memory memory_;
  std::shared_ptr<std::uint8_t> bytes_;
  int count_;
};

FramePair results_on_cpu(const Case& job, const FramePair& inputs) {
  Pipeline pipeline(job.pipeline, {.device = Device::cpu()});
  return {pipeline(inputs[0]), pipeline(inputs[1])};
}

/// Roundings add up along a chain. So each link is held to OpenCV by itself, and the chain to its links' bytes.
std::string fault_of(const Case& job, FramePair inputs, const View& result) {
  if (job.links.empty()) return against_opencv(job, inputs, result);
  for (const Case& link : job.links) {
    const FramePair results = results_on_cpu(link, inputs);
    if (const std::string fault = against_opencv(link, inputs, results[1]); !fault.empty())
      return label(link) + ": " + fault;
    inputs = results;
  }
  return against_bytes(inputs[1], result);
}

/// The peer's fastest way with each link, through pictures that were allocated beforehand. Nothing if it lacks one.
std::vector<Way> chained_ways(const Rig& rig, const Case& job, FramePair inputs) {
  Way chain{"step by step", {}};
  std::vector<Way> links;
  std::vector<View> between;
  std::vector<Sets> memory;
  const auto allocate = [&](const FrameType& type) { return memory.emplace_back(rig, type, 1).views(type).front(); };
  for (const Case& link : job.links) {
    const std::vector<Way> ways = rig.peer_ways(link, inputs[1]);
    if (ways.empty()) return {};
    const View in = between.emplace_back(allocate(link.input));
    copy(inputs[1], in);
    const View out = allocate(link.output);
    links.push_back(std::ranges::min(ways, {}, [&](const Way& way) {
      return median_us(rounds, [&](int /*round*/) {
        way.run(in, out);
        rig.wait();
      });
    }));
    chain.waits |= links.back().waits;
    inputs = results_on_cpu(link, inputs);
  }
  chain.run = [links, between, memory](const View& in, const View& out) {
    for (std::size_t i = 0; i < links.size(); ++i) {
      links[i].run(i == 0 ? in : between[i], i + 1 == links.size() ? out : between[i + 1]);
    }
  };
  return {chain};
}

/// One case on one rig. All contenders read the same inputs and write the same memory.
class Contest {
 public:
  struct Contender {
    std::string name;
    Call call;
    Timer timer;
    std::vector<double> frame_us{};
  };

  Contest(const Rig& rig, const Case& job, const FramePair& frames)
      : rig_(rig),
        job_(job),
        count_(rig.set_count(packed_bytes(job.input) + packed_bytes(job.output))),
        inputs_(rig, job.input, count_),
        outputs_(rig, job.output, count_) {
    const std::vector<View> views = inputs_.views(job.input);
    for (int set = 0; set < count_; ++set) copy(frames[set % 2], views[set]);
  }

  /// Warms a way up, and gives what its timed form makes of the last set in `result`.
  Contender& enter(const Way& way, Frame& result) {
    FrameType type = job_.output;
    if (way.planar) type.format = Format::yuv420p;
    const std::vector<View> outputs = outputs_.views(type);
    const Call call = [run = way.run, inputs = inputs_.views(job_.input), outputs](int set) {
      run(inputs[set], outputs[set]);
    };
    for (const int set : {0, 1}) call(set);
    rig_.wait();
    const Timer timer = way.waits ? plain_timer(call) : rig_.timer(call, count_);

    // What an earlier contender left there must not pass for this one's work.
    result = Frame(type);
    for (int plane = 0; plane < plane_count(type.format); ++plane) mat_of(result, plane) = cv::Scalar::all(0x5a);
    copy(result, outputs.back());
    timer();
    copy(outputs.back(), result);
    return contenders_.emplace_back(Contender{way.name, call, timer});
  }

  /// Turn by turn, so that whatever else the machine does slows all alike.
  void race() {
    for (int round = 0; round < rounds; ++round) {
      for (Contender& contender : contenders_) contender.frame_us.push_back(contender.timer());
    }
  }

  [[nodiscard]] Times times(const Contender& contender) const {
    const auto call_and_wait = [&](int i) {
      contender.call(i % count_);
      rig_.wait();
    };
    return {median(contender.frame_us), rig_.is_gpu() ? median_us(timed_calls, call_and_wait) : 0};
  }

 private:
  [[nodiscard]] Timer plain_timer(const Call& call) const {
    return [this, call] {
      const auto lap = [&](int /*round*/) {
        for (int set = 0; set < count_; ++set) call(set);
        rig_.wait();
      };
      return median_us(1, lap) / count_;
    };
  }

  const Rig& rig_;
  const Case& job_;
  int count_;
  Sets inputs_;
  Sets outputs_;
  std::list<Contender> contenders_;
};

}  // namespace

Measurement measure(const Rig& rig, const Case& job, const Scene& scene) {
  Measurement measured;
  const auto note = [&](const std::string& name, const std::string& fault) {
    if (!fault.empty()) measured.faults.push_back(name + ": " + fault);
  };
  const FramePair frames = scene.frames(job.input);
  const Frame expected = results_on_cpu(job, frames)[1];
  note("framelane", fault_of(job, frames, expected));

  Pipeline pipeline(job.pipeline, rig.options());
  Contest contest(rig, job, frames);
  const auto enter = [&](const Way& way, const auto& check) -> const Contest::Contender* {
    try {
      Frame result;
      const Contest::Contender& contender = contest.enter(way, result);
      note(way.name, check(expected, result));
      return &contender;
    } catch (const std::exception& error) {
      note(way.name, error.what());
      return nullptr;
    }
  };
  const auto run = [&pipeline, stream = rig.stream()](const View& in, const View& out) {
    pipeline.run(in, out, stream);
  };
  const Contest::Contender* ours = enter({"framelane", run}, against_bytes);
  std::vector<const Contest::Contender*> peers;
  for (const Way& way : job.links.empty() ? rig.peer_ways(job, frames[1]) : chained_ways(rig, job, frames)) {
    if (const auto* peer = enter(way, against_likeness)) peers.push_back(peer);
  }

  contest.race();
  if (ours != nullptr) {
    measured.framelane = contest.times(*ours);
    measured.kernels = pipeline.kernel_count(job.input);
  }
  const auto fastest = std::ranges::min_element(peers, {}, [](const auto* peer) { return median(peer->frame_us); });
  if (fastest != peers.end()) {
    measured.peer = contest.times(**fastest);
    measured.way = (*fastest)->name;
  }
  const std::size_t read = packed_bytes(job.job == Job::crop ? job.output : job.input);
  measured.floor = static_cast<double>(read + packed_bytes(job.output)) / rig.bandwidth();
  return measured;
}

}  // namespace framelane::bench
