#pragma once

#include "preview/window/pane.hpp"

namespace framelane::preview {

struct Rectangle {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
};

/// Draws and reads textures. Its objects go with the context that is current when it is made.
class Painter {
 public:
  Painter();

  /// Stretches `part` of the texture, in its own pixels, over `area` of the framebuffer. Both count from the top left.
  /// Enlarged pixels stay square, and reduced ones are averaged.
  void draw(const Texture& texture, Rectangle part, Rectangle area, int framebuffer_height) const;
  /// A copy of these pixels of the texture.
  [[nodiscard]] Frame read(const Texture& texture, int x, int y, Size size) const;

 private:
  unsigned program_;
  unsigned vertices_ = 0;
  unsigned framebuffer_ = 0;
};

}  // namespace framelane::preview
