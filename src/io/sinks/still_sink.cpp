#include "io/sinks/parallel_encoder.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

/// One picture a file.
class StillSink final : public Sink {
 public:
  StillSink(StillCodec codec, Outlet& outlet, const Context& context)
      : encoder_(codec, outlet.name, context, [&outlet](const Picture& picture, auto file) {
          outlet.path->begin(picture.tags).write(file);
          outlet.path->end();
          outlet.tally.pass(picture.tags);
        }) {}

  void write(const Picture& picture) override { encoder_.add(picture); }
  void finish(const Sound*) override { encoder_.drain(); }

 private:
  ParallelEncoder encoder_;
};

}  // namespace

std::unique_ptr<Sink> make_still_sink(StillCodec codec, Outlet& outlet, const Context& context) {
  return std::make_unique<StillSink>(codec, outlet, context);
}

}  // namespace framelane::io
