#include "cameras/connection.hpp"

namespace framelane::test {
namespace {

TEST(WithoutAravis, SaysHowToGetIt) { EXPECT_TRUE(fails({"aravis:Fake_1"}, {"-DFRAMELANE_ARAVIS=ON"})); }

}  // namespace
}  // namespace framelane::test
