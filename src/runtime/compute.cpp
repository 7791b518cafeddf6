#include "runtime/compute.hpp"

#include <utility>

namespace framelane::runtime {
namespace {

/// Keeps an input, which may be a decoder's surface, until the GPU has read it.
struct InFlight {
  InFlight(Frame frame, std::shared_ptr<const cuda::Event> done) : input(std::move(frame)), read(std::move(done)) {}
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

  ~InFlight() {
    try {
      read->wait();
    } catch (const Error&) {  // A broken GPU runs nothing, and the sinks report it.
    }
  }

  Frame input;
  std::shared_ptr<const cuda::Event> read;
};

}  // namespace

Compute::Streams::Streams(const cuda::Gpu& device, bool spins)
    : gpu(device),
      upload(cuda::make_stream(device)),
      compute(cuda::make_stream(device)),
      download(cuda::make_stream(device)),
      idle(cuda::make_stream(device)),
      uploaded(device),
      computed(device, spins ? cuda::Event::Waiting::spins : cuda::Event::Waiting::sleeps),
      speck({Format::gray, {1, 1}}, Memory::device, device.index),
      pinned_speck(speck.type(), Memory::pinned, device.index) {}

Compute::Compute(const Setup& setup, bool waits, io::Tally& tally, ComputeMeters& meters)
    : targets_(setup.targets()),
      waits_(waits),
      tally_(tally),
      meters_(meters),
      pipeline_(setup.make_pipeline()),
      pools_(targets_.size()) {
  if (const std::optional<int> gpu = setup.gpu()) gpu_.emplace(cuda::Gpu::get(*gpu), waits);
  time_passes();
}

void Compute::time_passes() {
  if (gpu_) {
    Stream stream = gpu_->compute.get();
    return pipeline_.watch_passes(
        {[=, this] { marks_->mark(stream); },
         [=, this](std::size_t pass, const std::string& steps) { marks_->mark(stream, &meters_.pass(pass, steps)); }});
  }
  pipeline_.watch_passes({[this] { pass_began_ = io::Clock::now(); },
                          [this](std::size_t pass, const std::string& steps) {
                            tags_.trail = meters_.pass(pass, steps).add(tags_, io::Span::since(pass_began_));
                            pass_began_ = tags_.trail.ready;
                          }});
}

Compute::~Compute() {
  if (!gpu_) return;
  try {
    // Work that no sink has waited for may still be using the buffers.
    const cuda::Current current(gpu_->gpu);
    for (const auto& stream : {gpu_->upload, gpu_->compute, gpu_->download}) cuda::synchronise(stream.get());
  } catch (const Error&) {  // A broken GPU runs nothing, and the sinks report it.
  }
}

std::vector<Delivery> Compute::operator()(const io::Picture& picture) {
  std::optional<cuda::Current> current;
  if (gpu_) current.emplace(gpu_->gpu);
  prepare(picture);
  if (!picture.tags.is_repeat && std::exchange(reconnections_, picture.tags.reconnections) != reconnections_) {
    pipeline_.reset();
  }

  std::vector<Delivery> deliveries(targets_.size());
  receivers_.clear();
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const Target& target = targets_[i];
    const auto& slot = slots_.emplace_back(take_slot(i));
    Delivery& delivery = deliveries[i];
    // An encoder keeps a surface for longer than its sink keeps the slot.
    const bool has_surface = gpu_ && target.has_surfaces_for(types_[i]);
    delivery.frame = has_surface ? target.encoder->take_surface() : Frame(slot->downloaded.value_or(slot->made), slot);
    delivery.tags = picture.tags;
    delivery.tags.aspect = aspects_[i];
    if (slot->jpeg) delivery.jpeg = {slot, slot->jpeg.get()};
    if (slot->measurements) delivery.measurements = {slot, slot->measurements.get()};
    if (slot->ready) delivery.ready = {slot, &*slot->ready};
    delivery.bytes = packed_bytes(types_[i]) + (gpu_ && !waits_ ? packed_bytes(picture.frame.type()) : 0);
    receivers_.push_back(slot->jpeg           ? Receiver(*slot->jpeg)
                         : slot->measurements ? Receiver(*slot->measurements)
                                              : Receiver(has_surface ? delivery.frame : slot->made));
  }
  tags_ = picture.tags;
  std::shared_ptr<const void> in_use;
  if (gpu_) {
    in_use = queue(picture, *gpu_);
  } else {
    const io::NvtxRange range("compute");
    pipeline_.run(picture.frame, receivers_);
    tally_.pass(picture.tags);
  }
  for (Delivery& delivery : deliveries) {
    delivery.in_use = in_use;
    delivery.marks = marks_;
    delivery.tags.trail = tags_.trail;
    delivery.bytes += delivery.measurements ? delivery.measurements->reserved_bytes() : 0;
  }
  slots_.clear();
  marks_.reset();
  if (targets_.back().is_trigger && deliveries.back().measurements->count() == 0) {
    for (Delivery& delivery : deliveries) delivery.tags.is_wanted = false;
  }
  return deliveries;
}

void Compute::prepare(const io::Picture& input) {
  const std::pair described{input.frame.type(), input.tags.aspect.value()};
  if (input_ == described) return;
  std::optional<cuda::Current> current;
  if (gpu_) current.emplace(gpu_->gpu);
  // A new type makes the pipeline drop its kernels and state, which earlier frames may still be using.
  if (gpu_) cuda::synchronise(gpu_->compute.get());
  const io::Clock::time_point began = io::Clock::now();
  pipeline_.prepare(described.first);
  meters_.compiling += io::Clock::now() - began;
  types_ = pipeline_.output_types(described.first);
  aspects_.clear();
  for (const double aspect : pipeline_.output_aspects(described.first, described.second)) {
    aspects_.push_back(io::to_ratio(aspect));
  }
  for (std::size_t i = 0; i < targets_.size(); ++i) std::ignore = take_slot(i);
  meters_.preparing += io::Clock::now() - began;
  input_ = described;
}

std::shared_ptr<Compute::Slot> Compute::take_slot(std::size_t target) {
  return pools_[target].take(types_[target], [&] { return make_slot(targets_[target], types_[target]); });
}

Compute::Slot Compute::make_slot(const Target& target, const FrameType& type) const {
  Slot slot{Frame(View{type}, nullptr)};
  if (gpu_) slot.ready.emplace(gpu_->gpu);
  if (target.is_jpeg) {
    slot.jpeg = std::make_unique<Jpeg>();
  } else if (target.is_list) {
    slot.measurements = std::make_unique<Measurements>();
  } else if (!gpu_) {
    slot.made = Frame(type);
  } else if (!target.has_surfaces_for(type)) {
    slot.made = Frame(type, Memory::device, gpu_->gpu.index);
    if (!target.stays_on_gpu) slot.downloaded.emplace(type, Memory::pinned, gpu_->gpu.index);
  }
  return slot;
}

/// Returns what must be kept until the outputs are complete.
std::shared_ptr<const void> Compute::queue(const io::Picture& picture, Streams& streams) {
  io::Turn launching(meters_.launch, picture.tags);
  marks_ = all_marks_.take({}, [&] { return GpuMarks(streams.gpu, meters_); });
  marks_->start(streams.idle.get());
  const Frame& input = picture.frame;
  const std::shared_ptr<Upload> upload = uploads_.take(input.type(), [&] {
    return Upload{{}, cuda::Event(streams.gpu)};
  });
  Stream compute = streams.compute.get();
  // A stream waits for an event as it was last recorded when `hold` was called, so all frames can share the streams'
  // two.
  const bool is_there = input.view().memory == Memory::device;
  if (!is_there) {
    if (upload->frame.view().memory != Memory::device)
      upload->frame = Frame(input.type(), Memory::device, streams.gpu.index);
    // With one frame at a time there is nothing to overlap with.
    Stream up = waits_ ? compute : streams.upload.get();
    marks_->mark(up);
    cuda::copy_async(input, upload->frame, up);
    marks_->mark(up, &meters_.upload);
    if (!waits_) {
      streams.uploaded.record(up);
      streams.uploaded.hold(compute);
    }
  }
  for (const auto& slot : slots_) {
    // A frame that was dropped may still be on its way down.
    if (slot->downloaded) slot->ready.value().hold(compute);
  }

  pipeline_.run(is_there ? input : upload->frame, receivers_, compute);
  streams.computed.record(compute);
  tags_.trail.place = launching.end().place;  // The GPU is at work meanwhile, so this adds nothing to the latency.
  if (waits_) streams.computed.wait();
  tally_.pass(picture.tags);

  Stream down = streams.download.get();
  streams.computed.hold(down);
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = *slots_[i];
    if (slot.downloaded) {
      marks_->mark(down);
      cuda::copy_async(slot.made, *slot.downloaded, down);
      marks_->mark(down, &meters_.downloads[i], i);
    }
    slot.ready.value().record(slot.downloaded ? down : compute);
  }
  if (waits_) return nullptr;
  upload->read.record(compute);
  return std::make_shared<InFlight>(input, std::shared_ptr<const cuda::Event>(upload, &upload->read));
}

void Compute::warm_up(io::Picture sample) {
  constexpr int frames_in_flight = 3;
  if (sample.frame.view().planes[0].data == nullptr) sample.frame = Frame(sample.frame.type());
  sample.tags.is_repeat = true;
  std::vector<std::vector<Delivery>> held;
  for (int i = 0; i < (gpu_ ? frames_in_flight : 1); ++i) held.push_back((*this)(sample));
  pipeline_.reset();
}

void Compute::rouse() {
  if (!gpu_) return;
  const cuda::Current current(gpu_->gpu);
  cuda::copy_async(gpu_->pinned_speck, gpu_->speck, gpu_->compute.get());
  gpu_->computed.record(gpu_->compute.get());
  gpu_->computed.wait();
}

Pipeline Compute::exchange(Pipeline pipeline) {
  std::swap(pipeline_, pipeline);
  std::swap(pipeline_.history(), pipeline.history());
  time_passes();
  input_.reset();
  if (gpu_) {
    const cuda::Current current(gpu_->gpu);
    cuda::synchronise(gpu_->compute.get());
  }
  return pipeline;
}

}  // namespace framelane::runtime
