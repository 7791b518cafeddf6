#include <fmt/format.h>
#include <imgui.h>

#include <atomic>
#include <future>
#include <thread>

#include "backend/cuda/driver.hpp"
#include "backends/imgui_impl_glfw.h"
#include "backends/imgui_impl_opengl3.h"
#include "preview/window/gl.hpp"
#include "preview/window/viewer.hpp"

namespace framelane::preview {
namespace {

constexpr Size first_size{1280, 720};
/// With no frame and no input it is drawn this often, to keep its figures and its controls' looks up to date.
constexpr double idle_seconds = 0.1;

[[noreturn]] void cannot_open() {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw Error(fmt::format("cannot open a window: {}; without a screen, -o http://:8080 shows it in a browser",
                          cause != nullptr ? cause : "OpenGL 3.0 is needed"));
}

/// GLFW and ImGui each have one state for the whole process.
class Toolkit {
 public:
  Toolkit() {
    if (in_use.exchange(true)) throw Error("another run of this program has the window");
    if (glfwInit() == GLFW_TRUE) return;
    in_use = false;
    cannot_open();
  }
  Toolkit(const Toolkit&) = delete;
  Toolkit& operator=(const Toolkit&) = delete;
  /// Destroys every window.
  ~Toolkit() {
    glfwTerminate();
    in_use = false;
  }

  /// One without a title is only a context, and stays hidden.
  [[nodiscard]] static GLFWwindow* make_window(const std::string& title, Size size, GLFWwindow* sharing = nullptr) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_VISIBLE, title.empty() ? GLFW_FALSE : GLFW_TRUE);
    GLFWwindow* window = glfwCreateWindow(size.width, size.height, title.c_str(), nullptr, sharing);
    if (window == nullptr) cannot_open();
    return window;
  }

 private:
  static inline std::atomic<bool> in_use = false;
};

class Widgets {
 public:
  explicit Widgets(GLFWwindow* window) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    is_ready_ = ImGui_ImplOpenGL3_Init("#version 130");
  }
  Widgets(const Widgets&) = delete;
  Widgets& operator=(const Widgets&) = delete;
  ~Widgets() {
    if (is_ready_) ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }

  template <class Make>
  void draw(Make make) const {
    if (!is_ready_) cannot_open();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    make();
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  }

 private:
  bool is_ready_;
};

/// One thread does all of GLFW's work, and is the only one that waits for the screen.
class Window final : public Preview {
 public:
  Window(Programme programme, std::optional<int> gpu, Remote& remote, io::Context& context)
      : programme_(std::move(programme)), gpu_(gpu), remote_(remote), context_(context) {
    std::future<void> opened = opened_.get_future();
    thread_ = std::jthread([this](const std::stop_token& stop) { live(stop); });
    opened.get();
  }

  std::unique_ptr<io::Sink> make_sink(std::size_t picture) override {
    return panes_[picture].make_sink(gpu_, context_);
  }
  [[nodiscard]] bool takes_device_memory() const override { return gpu_.has_value(); }

 private:
  void live(const std::stop_token& stop) {
    try {
      const Toolkit toolkit;
      GLFWwindow* window = Toolkit::make_window("framelane: " + programme_.title, first_size);
      for (const Programme::Picture& picture : programme_.pictures) {
        panes_.emplace_back(Toolkit::make_window("", {1, 1}, window), *picture.outlet);
      }
      const CurrentContext current(window);
      if (gpu_ && !cuda::Texture::can_be_shared_with(cuda::Gpu::get(*gpu_))) {
        context_.note("the window is not drawn by the pipeline's GPU, so its frames pass through host memory");
        gpu_.reset();
      }
      opened_.set_value();
      draw_until(stop, window);
    } catch (...) {
      opened_.set_exception(std::current_exception());
    }
  }

  /// Even after a failure it waits, since the sinks are still using their contexts.
  void draw_until(const std::stop_token& stop, GLFWwindow* window) noexcept {
    const std::stop_callback wake(stop, glfwPostEmptyEvent);
    try {
      Viewer viewer(programme_, panes_, remote_, context_);
      std::vector<int> keys;
      glfwSetWindowUserPointer(window, &keys);
      glfwSetKeyCallback(window, [](GLFWwindow* focused, int key, int, int action, int) {
        if (action == GLFW_PRESS || (action == GLFW_REPEAT && key == GLFW_KEY_RIGHT)) {
          static_cast<std::vector<int>*>(glfwGetWindowUserPointer(focused))->push_back(key);
        }
      });
      const Widgets widgets(window);
      glfwSwapInterval(1);
      for (; !stop.stop_requested(); glfwWaitEventsTimeout(idle_seconds)) {
        if (glfwWindowShouldClose(window) == GLFW_TRUE) remote_.stop();
        for (const int key : std::exchange(keys, {})) viewer.press(key);
        const io::Clock::time_point began = io::Clock::now();
        draw(window, widgets, viewer);
        for (Pane& pane : panes_) pane.count_drawing(io::Span::since(began));
      }
    } catch (...) {
      remote_.fail(std::current_exception());
      while (!stop.stop_requested()) std::this_thread::sleep_for(Seconds(idle_seconds));
    }
  }

  static void draw(GLFWwindow* window, const Widgets& widgets, Viewer& viewer) {
    Size framebuffer;
    glfwGetFramebufferSize(window, &framebuffer.width, &framebuffer.height);
    glClearColor(0.1F, 0.1F, 0.11F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    widgets.draw([&] { viewer.show(framebuffer); });
    glfwSwapBuffers(window);
    glFinish();  // The textures can then be handed back, and no queue of old frames builds up.
  }

  Programme programme_;
  std::optional<int> gpu_;
  Remote& remote_;
  io::Context& context_;
  std::deque<Pane> panes_;
  std::promise<void> opened_;
  std::jthread thread_;
};

}  // namespace

std::string describe_display() {
  const Toolkit toolkit;
  const CurrentContext current(Toolkit::make_window("", {1, 1}));
  const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
  return fmt::format("{}, OpenGL {}", text(GL_RENDERER), text(GL_VERSION));
}

std::unique_ptr<Preview> open_window(Programme programme, std::optional<int> gpu, Remote& remote,
                                     io::Context& context) {
  return std::make_unique<Window>(std::move(programme), gpu, remote, context);
}

}  // namespace framelane::preview
