// Stands in for the part of IOKit and CoreFoundation that the power addon uses. It prints each call.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

using CFStringRef = const std::string*;
using IOReturn = int;
using IOPMAssertionID = uint32_t;

constexpr void* kCFAllocatorDefault = nullptr;
constexpr uint32_t kCFStringEncodingUTF8 = 0x08000100;
constexpr uint32_t kIOPMAssertionLevelOn = 255;
constexpr IOReturn kIOReturnSuccess = 0;
constexpr IOReturn kIOReturnError = static_cast<IOReturn>(0xe00002bc);
inline const CFStringRef kIOPMAssertPreventUserIdleSystemSleep = new std::string("PreventUserIdleSystemSleep");

inline CFStringRef CFStringCreateWithCString(void*, const char* text, uint32_t) {
  dprintf(1, "create string\n");
  return new std::string(text);
}

inline void CFRelease(CFStringRef text) {
  dprintf(1, "free string\n");
  delete text;
}

inline IOReturn IOPMAssertionCreateWithName(CFStringRef type, uint32_t level, CFStringRef name, IOPMAssertionID* id) {
  static IOPMAssertionID last = 0;
  if (std::getenv("IOKIT_REFUSES")) return kIOReturnError;
  *id = ++last;
  dprintf(1, "take %u: %s %u %s\n", *id, type->c_str(), level, name->c_str());
  return kIOReturnSuccess;
}

inline IOReturn IOPMAssertionRelease(IOPMAssertionID id) {
  dprintf(1, "release %u\n", id);
  return kIOReturnSuccess;
}
