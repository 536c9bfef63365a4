/* Oclgrind takes plugins only in C++. This one just passes on what it sees, as host/kernel/trace.h describes.
 */
#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include "host/kernel/trace.h"

/* LLVM's C interface is stable and comes with Oclgrind's library, so its headers need not be installed. */
extern "C" {
const void *LLVMIsATerminatorInst(const void *instruction);
unsigned LLVMGetNumSuccessors(const void *terminator);
unsigned LLVMGetDebugLocLine(const void *instruction);
const char *LLVMGetDebugLocFilename(const void *instruction, unsigned *length);
}

using namespace oclgrind;

namespace {

const TraceReceiver *receiver;

class Tracer : public Plugin {
  public:
    using Plugin::memoryLoad;
    using Plugin::memoryStore;
    using Plugin::Plugin;

    bool isThreadSafe() const override {
        return false;
    }
    void instructionExecuted(const WorkItem *item, const llvm::Instruction *instruction,
                             const TypedValue &) override {
        if (LLVMIsATerminatorInst(instruction))
            step(item, instruction, LLVMGetNumSuccessors(instruction) > 1 ? TRACE_BRANCH : TRACE_JUMP);
    }
    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address, size_t size) override {
        access(memory, item, TRACE_LOAD, address, size);
    }
    void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t size,
                     const uint8_t *) override {
        access(memory, item, TRACE_STORE, address, size);
    }
    void memoryAtomicLoad(const Memory *memory, const WorkItem *item, AtomicOp, size_t address,
                          size_t size) override {
        access(memory, item, TRACE_ATOMIC, address, size);
    }
    void workGroupComplete(const WorkGroup *) override {
        receiver->end_work_group(receiver->context);
    }
    void log(MessageType type, const char *message) override {
        if (type == ERROR)
            receiver->report_error(receiver->context, message);
    }

  private:
    using CallStack = std::stack<const llvm::Instruction *>;
    std::map<std::tuple<const llvm::Instruction *, TraceOperation, CallStack>, uint32_t, std::less<>> sites;

    void access(const Memory *memory, const WorkItem *item, TraceOperation operation, size_t address,
                size_t size) {
        unsigned space = memory->getAddressSpace();
        if (space != AddrSpacePrivate)
            step(item, item->getCurrentInstruction(), operation, space == AddrSpaceLocal, address, size);
    }

    void step(const WorkItem *item, const llvm::Instruction *instruction, TraceOperation operation,
              bool is_local = false, size_t address = 0, size_t size = 0) {
        auto key = std::tie(instruction, operation, item->getCallStack());
        auto site = sites.find(key);
        if (site == sites.end()) {
            site = sites.emplace(key, sites.size()).first;
            unsigned length = 0;
            const char *file = LLVMGetDebugLocFilename(instruction, &length);
            std::string name(file ? file : "", length);
            TraceSite added = {operation, is_local, name.c_str(), LLVMGetDebugLocLine(instruction)};
            receiver->add_site(receiver->context, &added);
        }
        Size3 id = item->getLocalID(), group = item->getWorkGroup()->getGroupSize();
        receiver->step(receiver->context, id.x + group.x * (id.y + group.y * id.z), site->second, address,
                       static_cast<uint32_t>(size));
    }
};

} // namespace

extern "C" void warpgauge_trace_to(const TraceReceiver *to) {
    receiver = to;
}

/* The worker opens one context, and ends without closing it. */
extern "C" void initializePlugins(Context *context) {
    static Tracer *tracer = new Tracer(context);
    context->registerPlugin(tracer);
}
