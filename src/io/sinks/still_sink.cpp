#include "io/sinks/parallel_encoder.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

/// One picture a file.
class StillSink final : public Sink {
 public:
  StillSink(StillCodec codec, Outlet& outlet, const Context& context)
      : outlet_(outlet),
        encoder_(codec, outlet.name, outlet.encoding, context, [&outlet](const Picture& picture, auto file) {
          const Turn turn(outlet.writing, picture.tags);
          outlet.path->begin(picture.tags).write(file);
          outlet.path->end();
          outlet.tally.pass(picture.tags);
        }) {}

  void write(const Picture& picture) override {
    outlet_.trigger && !picture.tags.is_wanted ? outlet_.tally.leave_out(1) : encoder_.add(picture);
  }
  void finish(const Sound*) override { encoder_.drain(); }

 private:
  Outlet& outlet_;
  ParallelEncoder encoder_;
};

}  // namespace

std::unique_ptr<Sink> make_still_sink(StillCodec codec, Outlet& outlet, const Context& context) {
  return std::make_unique<StillSink>(codec, outlet, context);
}

}  // namespace framelane::io
