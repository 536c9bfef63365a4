/* Oclgrind takes plugins only in C++. This one passes on what it sees, as host/kernel/trace.h says. */
#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include "host/kernel/trace.h"

/* LLVM's C interface is stable and comes with Oclgrind's library, so its headers need not be installed. */
extern "C" {
using Ref = const void *;
Ref LLVMIsATerminatorInst(Ref value), LLVMIsALoadInst(Ref value), LLVMIsAExtractElementInst(Ref value);
Ref LLVMIsAConstantInt(Ref value), LLVMGetOperand(Ref user, unsigned index), LLVMTypeOf(Ref value);
Ref LLVMGetFirstUse(Ref value), LLVMGetNextUse(Ref use), LLVMGetUser(Ref use);
Ref LLVMGetInstructionParent(Ref instruction), LLVMGetPreviousInstruction(Ref instruction);
Ref LLVMGetPreviousBasicBlock(Ref block);
unsigned LLVMGetNumSuccessors(Ref terminator), LLVMGetVectorSize(Ref type),
    LLVMGetDebugLocLine(Ref instruction);
unsigned long long LLVMConstIntGetZExtValue(Ref constant);
const char *LLVMGetDebugLocFilename(Ref instruction, unsigned *length);
}

using namespace oclgrind;

namespace {

const TraceReceiver *receiver;

/* Counts what lies before an instruction or a block, in digits that sort as the numbers do. */
std::string place_of(Ref item, Ref (*previous)(Ref)) {
    unsigned place = 0;
    while ((item = previous(item)))
        place++;
    char digits[sizeof "ffffffff"];
    snprintf(digits, sizeof digits, "%08x", place);
    return digits;
}

std::string position_of(Ref instruction) {
    return place_of(LLVMGetInstructionParent(instruction), LLVMGetPreviousBasicBlock) +
           place_of(instruction, LLVMGetPreviousInstruction);
}

/* Unoptimised code loads a whole vector to read one component. A GPU's compiler loads only that. */
void narrow_to_component(Ref load, size_t &address, size_t &size) {
    Ref use = LLVMIsALoadInst(load) ? LLVMGetFirstUse(load) : nullptr;
    Ref extraction = use && !LLVMGetNextUse(use) ? LLVMIsAExtractElementInst(LLVMGetUser(use)) : nullptr;
    if (!extraction || !LLVMIsAConstantInt(LLVMGetOperand(extraction, 1)))
        return;
    size /= LLVMGetVectorSize(LLVMTypeOf(load));
    address += size * LLVMConstIntGetZExtValue(LLVMGetOperand(extraction, 1));
}

class Tracer : public Plugin {
  public:
    using Plugin::memoryStore;
    using Plugin::Plugin;

    bool isThreadSafe() const override {
        return false;
    }
    void instructionExecuted(const WorkItem *item, const llvm::Instruction *instruction,
                             const TypedValue &) override {
        /* A return is left out, because its caller is no longer on the stack by now. */
        unsigned successors = LLVMIsATerminatorInst(instruction) ? LLVMGetNumSuccessors(instruction) : 0;
        if (successors > 0)
            step(item, instruction, successors > 1 ? TRACE_BRANCH : TRACE_JUMP);
    }
    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address, size_t size) override {
        if (memory->getAddressSpace() != AddrSpacePrivate)
            narrow_to_component(item->getCurrentInstruction(), address, size);
        access(memory, item, TRACE_LOAD, address, size);
    }
    void memoryLoad(const Memory *, const WorkGroup *, size_t, size_t) override {
        receiver->report_error(receiver->context,
                               "an asynchronous copy has no lanes whose accesses could be counted");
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
            std::string position = position_of(instruction) + std::to_string(operation);
            for (CallStack calls = item->getCallStack(); !calls.empty(); calls.pop())
                position.insert(0, position_of(calls.top()));
            TraceSite added = {operation, is_local, position.c_str(), name.c_str(),
                               LLVMGetDebugLocLine(instruction)};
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
