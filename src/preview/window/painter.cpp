#include "preview/window/painter.hpp"

#include <cmath>

#include "image/layout.hpp"
#include "preview/window/gl.hpp"

namespace framelane::preview {
namespace {

constexpr const char* vertex_shader = R"(#version 130
uniform vec4 part;
out vec2 place;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  place = part.xy + corner * part.zw;
  gl_Position = vec4(2 * corner.x - 1, 1 - 2 * corner.y, 0, 1);
})";

constexpr const char* fragment_shader = R"(#version 130
uniform sampler2D picture;
uniform float gain;
uniform bool is_grey;
in vec2 place;
out vec4 colour;
void main() {
  vec2 size = textureSize(picture, 0);
  vec2 covered = fwidth(place);
  if (any(lessThan(place, vec2(0))) || any(greaterThanEqual(place, size))) discard;
  vec3 sum = texelFetch(picture, ivec2(place), 0).rgb;
  if (covered.x > 1.01) {
    int taps = min(int(ceil(covered.x / 2)), 8);  // Each is the mean of four pixels.
    sum = vec3(0);
    for (int i = 0; i < taps * taps; ++i) {
      vec2 offset = (vec2(i % taps, i / taps) + 0.5) / taps - 0.5;
      sum += textureLod(picture, (place + offset * covered) / size, 0).rgb / (taps * taps);
    }
  }
  colour = vec4(gain * (is_grey ? sum.rrr : sum), 1);
})";

void attach(GLuint program, GLenum kind, const char* source) {
  const GLuint shader = glCreateShader(kind);
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

}  // namespace

Painter::Painter() : program_(glCreateProgram()) {
  attach(program_, GL_VERTEX_SHADER, vertex_shader);
  attach(program_, GL_FRAGMENT_SHADER, fragment_shader);
  glLinkProgram(program_);
  glUseProgram(program_);  // It fails unless both compiled and linked.
  glGenVertexArrays(1, &vertices_);
  glGenFramebuffers(1, &framebuffer_);
  check_gl("build the window's shaders");
}

void Painter::draw(const Texture& texture, Rectangle part, Rectangle area, int framebuffer_height) const {
  const Layout& layout = layout_of(texture.type.format);
  const auto whole = [](float value) { return static_cast<int>(std::lround(value)); };
  glViewport(whole(area.x), framebuffer_height - whole(area.y + area.height), whole(area.width), whole(area.height));
  glUseProgram(program_);
  glUniform4f(glGetUniformLocation(program_, "part"), part.x, part.y, part.width, part.height);
  glUniform1f(glGetUniformLocation(program_, "gain"),
              layout.bits > 8 ? 65535.0F / static_cast<float>((1 << layout.bits) - 1) : 1);
  glUniform1i(glGetUniformLocation(program_, "is_grey"), layout.model == Model::gray ? 1 : 0);
  glBindTexture(GL_TEXTURE_2D, texture.name);
  glBindVertexArray(vertices_);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  check_gl("draw a frame");
}

Frame Painter::read(const Texture& texture, int x, int y, Size size) const {
  Frame frame({texture.type.format, size});
  const GlFormat format = GlFormat::of(texture.type.format);
  const PlaneView& rows = frame.view().planes[0];
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name, 0);
  glPixelStorei(GL_PACK_ROW_LENGTH, static_cast<int>(rows.stride) / format.pixel_bytes);
  glReadPixels(x, y, size.width, size.height, format.channels, format.sample, rows.data);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
  check_gl("read a frame");
  return frame;
}

}  // namespace framelane::preview
