#include "results.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "bindings.hpp"
#include "device_array.hpp"
#include "framelane/error.hpp"

namespace framelane::python {
namespace {

// _values.py describes these to NumPy.
static_assert(sizeof(Blob) == 40 && sizeof(Corner) == 12 && sizeof(Track) == 24);

template <class Item>
nb::bytes bytes_of(std::span<const Item> items) {
  return nb::bytes(items.data(), items.size_bytes());
}

nb::object value_of(Outputs::One& output) {
  Measurements& list = output.list;
  if (output.kind == ValueKind::jpeg) return bytes_of(output.jpeg.bytes());
  if (output.kind == ValueKind::blobs) return imports().make_list("blobs", bytes_of(list.blobs()));
  if (output.kind == ValueKind::corners) return imports().make_list("corners", bytes_of(list.corners()));
  nb::object motion = nb::none();
  if (const std::optional<Motion> known = list.motion()) {
    motion = nb::make_tuple(known->dx, known->dy, known->angle, known->scale, known->inliers);
  }
  return imports().make_list("tracks", bytes_of(list.tracks()), motion);
}

}  // namespace

PipelineOptions pipeline_options(std::string_view device, int threads, const Names& outputs) {
  PipelineOptions options{.device = parse_device(device), .threads = threads};
  if (!outputs) return options;
  options.outputs.clear();
  for (const std::string& name : *outputs) options.outputs.push_back({without_mark(name)});
  return options;
}

Outputs::Outputs(const Pipeline& pipeline, Names chosen) : names(std::move(chosen)) {
  if (pipeline.has_video_encoder()) throw UsageError("h264 and hevc make a stream, which only fl.run writes");
  for (const ValueKind kind : pipeline.output_kinds()) each.push_back({kind});
}

Results::Results(Outputs& outputs, Place place, std::optional<std::int64_t> batch, nb::handle out)
    : outputs_(outputs), place_(place), room_(batch), columns_(outputs.each.size()) {
  if (!out.is_none()) accept(out);
}

void Results::accept(nb::handle out) {
  if (!outputs_.names) return accept(0, out);
  const std::vector<std::string>& names = *outputs_.names;
  if (!nb::isinstance<nb::dict>(out)) throw UsageError("the outputs have names, so out= must be a dict of arrays");
  for (const auto [key, array] : nb::borrow<nb::dict>(out)) {
    const std::string name = nb::str(key).c_str();
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw UsageError(fmt::format("out= names '{}', but the outputs are {}", name, fmt::join(names, ", ")));
    }
    accept(found - names.begin(), array);
  }
}

void Results::accept(std::size_t index, nb::handle array) {
  if (outputs_.each[index].kind != ValueKind::picture) throw UsageError("out= is for pictures, not files or lists");
  if (nb::isinstance<DeviceArray>(array)) throw UsageError("out= takes the caller's own arrays, not a DeviceArray");
  Column& column = columns_[index] = {.value = nb::borrow(array), .pictures = loan_of(array)};
  if (!column.pictures.is_writable) throw UsageError("out= is read-only");
  const Place& own = column.pictures.place;
  if (!own.gpu || (own.gpu == place_.gpu && own.is_owners_stream && are_one(own.stream, place_.stream))) return;
  has_foreign_stream_ = true;
  Fence earlier_work(*own.gpu);
  earlier_work.place(own.stream);
  const WithoutGil released;
  earlier_work.wait();
}

void Results::check_apart_from(const Array& input) const {
  for (const Column& column : columns_) {
    if (may_share_memory(column.pictures.array, input)) throw UsageError("out= overlaps the batch");
  }
}

Results::Column Results::allocate(const FrameType& type) const {
  Array array = array_for(type, room_);
  if (!place_.gpu) {
    nb::object value = new_numpy_array(array);
    return {value, type, loan_of(value)};
  }
  std::shared_ptr<Block> block = Block::take(array.make_compact(), *place_.gpu, place_.stream);
  array.data = block->data();
  array.memory = Memory::device;
  return {.type = type, .pictures = {array}, .block = std::move(block)};
}

/// Only a reader's batch grows, and its frames are complete.
void Results::grow() {
  room_ = 2 * count_;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (outputs_.each[i].kind != ValueKind::picture) continue;
    Column larger = allocate(columns_[i].type);
    copy_pictures(columns_[i].pictures.array, larger.pictures.array, larger.type);
    columns_[i] = std::move(larger);
  }
}

View Results::next_view(Column& column, const FrameType& type) const {
  if (count_ == 0 && !column.value.is_valid()) {
    column = allocate(type);
  } else if (count_ == 0) {
    const Array needed = array_for(type, room_);
    const Array& given = column.pictures.array;
    if (!given.is_like(needed)) {
      throw UsageError(fmt::format("out= is {}, but the result is {}", name(given), name(needed)));
    }
    column.type = type;
  } else if (type.format != column.type.format || type.size != column.type.size) {
    throw UsageError(fmt::format("one array cannot hold both {} and {}; resize and convert the frames to one type",
                                 name(column.type), name(type)));
  }
  const std::optional<View> view = view_of(room_ ? column.pictures.array[count_] : column.pictures.array, type);
  if (!view) throw UsageError("the samples in each row of out= must follow each other");
  return *view;
}

std::span<const Receiver> Results::receivers(std::span<const FrameType> types) {
  if (room_ == count_) grow();
  receivers_.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Outputs::One& output = outputs_.each[i];
    receivers_.push_back(output.kind == ValueKind::picture ? Receiver(next_view(columns_[i], types[i]))
                         : output.kind == ValueKind::jpeg  ? Receiver(output.jpeg)
                                                           : Receiver(output.list));
  }
  return receivers_;
}

void Results::wait() {
  for (const Receiver& receiver : receivers_) {
    if (receiver.jpeg != nullptr) std::ignore = receiver.jpeg->bytes();
    if (receiver.measurements != nullptr) std::ignore = receiver.measurements->count();
  }
}

void Results::keep() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (outputs_.each[i].kind == ValueKind::picture) continue;
    nb::object& value = columns_[i].value;
    if (count_ == 0) value = room_ ? nb::list() : value_of(outputs_.each[i]);
    if (room_) nb::borrow<nb::list>(value).append(value_of(outputs_.each[i]));
  }
  ++count_;
}

nb::object Results::take(Column& column, const std::shared_ptr<const Fence>& written) const {
  Array& array = column.pictures.array;
  const bool has_spare_room = room_ > count_ && array.data != nullptr;
  if (has_spare_room) array.shape[0] = count_;
  if (column.block) return nb::cast(DeviceArray{array, column.type, column.block, written});
  return has_spare_room ? column.value[nb::slice(count_)] : column.value;
}

nb::object Results::take(const std::shared_ptr<const Fence>& written) {
  if (!outputs_.names) return take(columns_.front(), written);
  nb::dict named;
  for (std::size_t i = 0; i < columns_.size(); ++i) named[(*outputs_.names)[i].c_str()] = take(columns_[i], written);
  return named;
}

}  // namespace framelane::python
