// The products that VK_KHR_cooperative_matrix offers. The compiler takes many more shapes than these, but applications
// build their tiles on the first that they find, and on the shapes of GPUs with the same subgroup size.
#include <vector>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/physical/physical_device.h"

namespace wavelane::driver {
namespace {

/// VkComponentTypeKHR
enum Component : uint8_t { kFloat16 = 0, kFloat32 = 1, kInt8 = 3, kInt32 = 5, kUInt8 = 7, kUInt32 = 9 };

/// The members of VkCooperativeMatrixPropertiesKHR, which Debian 12's headers lack.
struct Product {
  uint32_t rows;
  uint32_t columns;
  uint32_t depth;
  uint32_t typeOfA;
  uint32_t typeOfB;
  uint32_t typeOfC;
  uint32_t typeOfResult;
  VkBool32 saturates = VK_FALSE;
  uint32_t scope = 3;  ///< VK_SCOPE_SUBGROUP_KHR
};

struct Properties {
  VkBaseOutStructure link;
  Product product;
};

std::vector<Product> productsOf(const PhysicalDevice& device) {
  if (!device.offer.has("cooperativeMatrix")) return {};
  // Applications expect a subgroup to span at least a column.
  const uint32_t rows = device.waveSize() >= 16 ? 16 : 8;
  std::vector<Product> products;
  if (device.offer.has("shaderFloat16")) {
    for (const Component sums : {kFloat16, kFloat32})
      products.push_back({rows, 16, 16, kFloat16, kFloat16, sums, sums});
  }
  products.push_back({rows, 16, 16, kFloat32, kFloat32, kFloat32, kFloat32});
  if (!device.offer.has("shaderInt8")) return products;
  for (const VkBool32 saturates : {VK_FALSE, VK_TRUE}) {
    products.push_back({rows, 16, 32, kInt8, kInt8, kInt32, kInt32, saturates});
    products.push_back({rows, 16, 32, kUInt8, kUInt8, kUInt32, kUInt32, saturates});
  }
  return products;
}

VkResult getProperties(VkPhysicalDevice device, uint32_t* count, Properties* out) {
  return enumerate(productsOf(PhysicalDevice::from(device)), count, out,
                   [](Properties& to, const Product& product) { to.product = product; });
}

}  // namespace

EntryPoints cooperativeMatrixEntryPoints() {
  return {entryPoint<decltype(&getProperties)>("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
                                               Guarded<getProperties>::call)};
}

}  // namespace wavelane::driver
