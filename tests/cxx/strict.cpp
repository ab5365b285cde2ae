// Every class of mc/mc.hpp, as C++20 with no RTTI and more warnings.
#include <mc/mc.hpp>

struct some_property;

template class mc::allocator<int>;
template class mc::cuda_resource<>;
template class mc::cuda_resource<some_property>;
static_assert(!std::is_abstract_v<mc::memory_resource>);
