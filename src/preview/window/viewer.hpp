#pragma once

#include <deque>
#include <string>
#include <vector>

#include "preview/preview.hpp"
#include "preview/window/painter.hpp"

namespace framelane::preview {

/// What the window shows, and what its buttons, keys and mouse do. It needs the window's context, and ImGui's.
class Viewer {
 public:
  /// There is a pane for each of the programme's pictures. The arguments must outlive it.
  Viewer(const Programme& programme, std::deque<Pane>& panes, Remote& remote, io::Context& context);

  /// Takes GLFW's code for a key.
  void press(int key);
  /// Draws the pictures, and makes all else in the current ImGui frame.
  void show(Size framebuffer);

 private:
  struct Shown {
    const Texture* texture = nullptr;
    Rectangle area;
    /// Screen pixels for each of the picture's rows, when all of it is in view.
    float fit = 1;
  };

  void show_buttons(Rectangle area);
  /// The figures of the outputs that are not in the window, and the latest note.
  void show_status(Rectangle area) const;
  void show_panel(const Tuning& tuning, Rectangle area);
  void show_pictures(Rectangle area, Size framebuffer);
  [[nodiscard]] Rectangle part_in_view(const Shown& shown) const;
  void follow_mouse(const Shown& shown);
  void zoom_to(float zoom);
  void save();
  void update_figures();
  [[nodiscard]] std::string caption(std::size_t picture) const;

  const Programme& programme_;
  std::deque<Pane>& panes_;
  Remote& remote_;
  io::Context& context_;
  Painter painter_;
  std::vector<Shown> shown_;

  /// All pictures are in view alike: so many times their fit, about this share of their width and height.
  float zoom_ = 1;
  std::array<float, 2> centre_{0.5F, 0.5F};
  std::string pixel_;
  std::string message_;

  Progress figures_;
  std::vector<double> rates_;
  io::Clock::time_point figures_taken_;
};

}  // namespace framelane::preview
