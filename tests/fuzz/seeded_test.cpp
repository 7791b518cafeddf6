// A moment's fuzzing of each target, the same on every run. `./dev fuzz` searches for longer.

#include <random>

#include "fuzz/targets.hpp"

namespace framelane::test {
namespace {

class Mutator {
 public:
  explicit Mutator(std::vector<std::string> seeds) : seeds_(std::move(seeds)) {}

  std::string next() {
    std::string bytes = seeds_[below(seeds_.size())];
    for (std::size_t changes = below(4); changes > 0; --changes)
      bytes.replace(below(bytes.size() + 1), below(4), piece());
    return bytes;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  std::string piece() {
    static const std::vector<std::string> awkward{"", "0", "-1", "99999999999999999999", "1e309", "nan", "~\n", " | "};
    const std::string& other = seeds_[below(seeds_.size())];
    switch (below(3)) {
      case 0:
        return {static_cast<char>(below(256))};
      case 1:
        return awkward[below(awkward.size())];
      default:
        return other.substr(below(other.size()), below(24));
    }
  }

  std::vector<std::string> seeds_;
  std::mt19937 random_{1};
};

class Fuzzing : public testing::TestWithParam<const FuzzTarget*> {};

TEST_P(Fuzzing, ChangedInputsGiveARightResultOrAClearError) {
  constexpr int turns = 1500;
  Mutator inputs(GetParam()->seeds());
  int accepted = 0;
  for (int turn = 0; turn < turns && !HasFailure(); ++turn) {
    const std::string bytes = inputs.next();
    SCOPED_TRACE(testing::PrintToString(bytes));
    accepted += GetParam()->check(bytes) == FuzzTarget::Result::accepted ? 1 : 0;
  }
  EXPECT_GT(accepted, turns / 10);
  EXPECT_LT(accepted, turns);
}

INSTANTIATE_TEST_SUITE_P(, Fuzzing, testing::ValuesIn(fuzz_targets),
                         [](const auto& test) { return std::string(test.param->name); });

}  // namespace
}  // namespace framelane::test
