#include "io/sinks/parallel_encoder.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

/// One picture a file.
class StillSink final : public Sink {
 public:
  StillSink(StillCodec codec, OutputPath& path, const Context& context)
      : encoder_(codec, path.name(), context, [&path](const Picture& picture, auto file) {
          path.begin(picture.tags.index).write(file);
          path.end();
          if (path.numbered()) path.commit();
        }) {}

  void write(const Picture& picture) override { encoder_.add(picture); }
  void finish() override { encoder_.drain(); }

 private:
  ParallelEncoder encoder_;
};

}  // namespace

std::unique_ptr<Sink> make_still_sink(StillCodec codec, OutputPath& path, const Context& context) {
  return std::make_unique<StillSink>(codec, path, context);
}

}  // namespace framelane::io
