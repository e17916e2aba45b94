// Holds at most one IOKit assertion against idle system sleep. macOS drops it if the process dies.
#include <IOKit/pwr_mgt/IOPMLib.h>
#include <napi.h>

#include <cstdio>
#include <optional>

namespace {

class Power : public Napi::Addon<Power> {
 public:
  Power(Napi::Env, Napi::Object exports) {
    DefineAddon(exports, {InstanceMethod("take", &Power::Take), InstanceMethod("release", &Power::Release)});
  }

  ~Power() { Drop(); }

 private:
  // take(reason): `pmset -g assertions` shows the reason.
  void Take(const Napi::CallbackInfo& call) {
    if (!call[0].IsString()) throw Napi::TypeError::New(call.Env(), "Expected a reason.");
    if (held_) return;
    const std::string reason = call[0].As<Napi::String>();
    CFStringRef name = CFStringCreateWithCString(kCFAllocatorDefault, reason.c_str(), kCFStringEncodingUTF8);
    if (!name) throw Napi::Error::New(call.Env(), "The reason could not be encoded.");
    IOPMAssertionID id = 0;
    const IOReturn result =
        IOPMAssertionCreateWithName(kIOPMAssertPreventUserIdleSystemSleep, kIOPMAssertionLevelOn, name, &id);
    CFRelease(name);
    if (result != kIOReturnSuccess) {
      char message[64];
      std::snprintf(message, sizeof message, "IOKit refused the assertion (0x%08x).", static_cast<unsigned>(result));
      throw Napi::Error::New(call.Env(), message);
    }
    held_ = id;
  }

  void Release(const Napi::CallbackInfo&) { Drop(); }

  void Drop() {
    if (held_) IOPMAssertionRelease(*held_);
    held_.reset();
  }

  std::optional<IOPMAssertionID> held_;
};

}  // namespace

NODE_API_ADDON(Power)
