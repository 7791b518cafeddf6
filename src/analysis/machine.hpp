#pragma once

#include "analysis/cpu_team.hpp"

/// The steps that measure: lists of things, and the memory and kernels that find them.
namespace framelane::analysis {

/// What is known of one of the kernels in kernels/analysis without its type.
struct KernelKind {
  const char* name;
  int warps;
  /// Does the items from `first` up to `end`.
  void (*on_cpu)(const void* kernel, int first, int end, int items);
};

template <class Kernel>
void run_items(const void* erased, int first, int end, int items) {
  const Kernel kernel = *static_cast<const Kernel*>(erased);
  typename Kernel::Shared shared;
  for (int item = first; item < end; ++item) kernel.run(CpuTeam{}, shared, item, items);
}

#ifdef __x86_64__
template <class Kernel>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2")]] void run_items_on_avx2(const void* kernel, int first, int end,
                                                                      int items) {
  run_items<Kernel>(kernel, first, end, items);
}
#endif

template <class Kernel>
void run_on_cpu(const void* kernel, int first, int end, int items) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return run_items_on_avx2<Kernel>(kernel, first, end, items);
  }
#endif
  run_items<Kernel>(kernel, first, end, items);
}

/// Runs kernels on one device, each after the one before.
class Machine {
 public:
  virtual ~Machine() = default;

  template <class Kernel>
  void launch(const Kernel& kernel, int items) {
    static constexpr KernelKind kind{Kernel::name, Kernel::warps, run_on_cpu<Kernel>};
    launch(kind, &kernel, items);
  }

  /// How many items keep it busy, for kernels whose items share out a list of any length.
  [[nodiscard]] virtual int teams(int warps) const = 0;

 private:
  virtual void launch(const KernelKind& kind, const void* kernel, int items) = 0;
};

}  // namespace framelane::analysis
