#include "backend/cuda/driver.hpp"
