#include "preview/window/pane.hpp"

#include <fmt/format.h>

#include <utility>

#include "backend/cuda/driver.hpp"
#include "preview/window/gl.hpp"

namespace framelane::preview {

GlFormat GlFormat::of(Format format) {
  if (format == Format::rgb0) return {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4};
  if (format == Format::gray) return {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1};
  return {GL_R16, GL_RED, GL_UNSIGNED_SHORT, 2};
}

void check_gl(std::string_view action) {
  if (const GLenum status = glGetError(); status != GL_NO_ERROR) {
    throw Error(fmt::format("OpenGL could not {}: error {:#x}", action, status));
  }
}

class Pane::Filler final : public io::Sink {
 public:
  Filler(Pane& pane, std::optional<int> gpu, io::Context& context)
      : pane_(pane), context_(context), current_(pane.context_) {
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &longest_side_);
    if (gpu) gpu_ = &cuda::Gpu::get(*gpu);
    if (gpu) stream_ = cuda::make_stream(*gpu_);
  }

  void write(const io::Picture& picture) override {
    const View& frame = picture.frame;
    if (std::max(frame.type.size.width, frame.type.size.height) > longest_side_) {
      context_.note(
          fmt::format("the window cannot show frames of more than {} pixels a side; resize them", longest_side_));
      return pane_.outlet_.tally.drop(picture.tags);
    }
    io::Turn turn(pane_.outlet_.writing, picture.tags);
    Texture& texture = pane_.textures_[pane_.filled_];
    std::optional<cuda::Texture>& shared = shared_[pane_.filled_];
    if (texture.name == 0 || texture.type != frame.type) {
      shared.reset();
      allocate(texture, frame.type);
      if (gpu_ != nullptr) shared.emplace(*gpu_, texture.name);
    }
    if (shared) {
      shared->fill(frame, stream_.get());
      cuda::synchronise(stream_.get());
    } else {
      upload(frame, texture);
    }
    texture.tags = picture.tags;
    texture.tags.trail = turn.end();
    if (pane_.publish()) glfwPostEmptyEvent();
  }

  void finish(const io::Sound*) override {}

 private:
  /// The textures go with the window's contexts.
  static void allocate(Texture& texture, const FrameType& type) {
    if (texture.name == 0) glGenTextures(1, &texture.name);
    const GlFormat format = GlFormat::of(type.format);
    glBindTexture(GL_TEXTURE_2D, texture.name);
    glTexImage2D(GL_TEXTURE_2D, 0, format.stored, type.size.width, type.size.height, 0, format.channels, format.sample,
                 nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    check_gl("make a texture");
    texture.type = type;
  }

  static void upload(const View& frame, const Texture& texture) {
    const GlFormat format = GlFormat::of(frame.type.format);
    glBindTexture(GL_TEXTURE_2D, texture.name);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<int>(frame.planes[0].stride) / format.pixel_bytes);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, frame.type.size.width, frame.type.size.height, format.channels,
                    format.sample, frame.planes[0].data);
    glFinish();  // Another context may read it only now.
    check_gl("fill a texture");
  }

  Pane& pane_;
  io::Context& context_;
  CurrentContext current_;
  GLint longest_side_ = 0;
  const cuda::Gpu* gpu_ = nullptr;
  std::shared_ptr<CUstream_st> stream_;
  std::array<std::optional<cuda::Texture>, 3> shared_;
};

std::unique_ptr<io::Sink> Pane::make_sink(std::optional<int> gpu, io::Context& context) {
  return std::make_unique<Filler>(*this, gpu, context);
}

bool Pane::publish() {
  const std::scoped_lock lock(mutex_);
  outlet_.tally.pass(textures_[filled_].tags);
  if (is_fresh_) outlet_.tally.take_back(textures_[between_].tags);
  std::swap(filled_, between_);
  return !std::exchange(is_fresh_, true);
}

const Texture* Pane::newest() {
  const std::scoped_lock lock(mutex_);
  is_uncounted_ |= is_fresh_;
  if (std::exchange(is_fresh_, false)) std::swap(drawn_, between_);
  return textures_[drawn_].name != 0 ? &textures_[drawn_] : nullptr;
}

void Pane::count_drawing(io::Span span) {
  if (std::exchange(is_uncounted_, false)) outlet_.drawing.add(textures_[drawn_].tags, span);
}

}  // namespace framelane::preview
