// Makes JPEG files of frames in a GPU's memory. Only the compressed bytes come back to the host.
//
//   example_jpeg_from_device frames/%05d.jpg

#include <array>
#include <framelane/framelane.hpp>
#include <iostream>

namespace fl = framelane;

namespace {

/// Stands in for a renderer or a network: each frame is a grey, ten levels brighter than the last.
void render(int index, const fl::View& target) {
  const std::vector<std::uint8_t> pixels(fl::packed_bytes(target.type), 10 * index);
  fl::copy(fl::View::of(target.type, pixels.data()), target);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw fl::UsageError("give the files' name, such as frames/%05d.jpg");
  constexpr int frames = 20;
  const fl::FrameType type{fl::Format::rgb24, {1920, 1080}};
  fl::Stream stream = nullptr;  // Any cudaStream_t.

  // Memory of your own would be View::of(type, pointer, pitch, Memory::device).
  const std::array pictures{fl::Frame(type, fl::Memory::device), fl::Frame(type, fl::Memory::device)};
  std::array<fl::Jpeg, 2> files;
  fl::Pipeline encoder("jpeg quality=75");
  fl::Writer writer(argv[1]);

  // `run` only queues the work, and `bytes` waits for one frame. So each is stored while the GPU encodes the next.
  for (int index = 0; index <= frames; ++index) {
    if (index < frames) {
      render(index, pictures[index % 2]);
      encoder.run(pictures[index % 2], files[index % 2], stream);
    }
    if (index > 0) writer.write(files[(index - 1) % 2].bytes());
  }
  writer.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
