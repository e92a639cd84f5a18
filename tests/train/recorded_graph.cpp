#include "tests/train/recorded_graph.hpp"

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/ScopeExit.h>
#include <fmt/ranges.h>
#include <torch/library.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace eigenscope::test {
namespace {

using Tensors = std::vector<at::Tensor>;

/// This dispatch key is below autograd and above every kernel. Otherwise only Python's tracing uses it.
constexpr auto recording_key = c10::DispatchKey::Fake;

/// Applies `change` to each tensor in the value.
c10::IValue mapped(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change) {
    if (value.isTensor() && value.toTensor().defined()) {
        return change(value.toTensor());
    }
    if (!value.isList()) {
        return value;
    }
    c10::impl::GenericList list(value.toList().elementType());
    for (const auto& element : value.toListRef()) {
        list.push_back(mapped(element, change));
    }
    return list;
}

Tensors tensors_in(c10::ArrayRef<c10::IValue> values) {
    Tensors tensors;
    for (const auto& value : values) {
        mapped(value, [&](const at::Tensor& tensor) { return tensors.emplace_back(tensor); });
    }
    return tensors;
}

bool is_number(const at::Tensor& tensor) {
    return tensor.unsafeGetTensorImpl()->is_wrapped_number();
}

std::string text_of(const c10::IValue& value) {
    if (value.isList()) {
        std::vector<std::string> elements;
        std::ranges::transform(value.toListRef(), std::back_inserter(elements), text_of);
        return fmt::format("[{}]", fmt::join(elements, ", "));
    }
    if (!value.isTensor() || !value.toTensor().defined()) {
        return value.isTensor() ? "None" : c10::str(value);
    }
    const auto& tensor = value.toTensor();
    return is_number(tensor) ? fmt::format("{}", tensor.item<double>())
                             : c10::str(tensor.scalar_type(), tensor.sizes(), tensor.strides());
}

bool waits_for_values(const c10::OperatorHandle& op, const Tensors& inputs) {
    if (op.schema().name() == "aten::index") {
        return std::ranges::count(inputs, at::kBool, &at::Tensor::scalar_type) > 0;
    }
    return op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
}

class Graph {
public:
    explicit Graph(Trace* trace) : trace_(trace) {}

    void add(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack& stack) {
        const auto& schema = op.schema();
        const auto arguments = torch::jit::last(stack, schema.arguments().size()).vec();
        const auto inputs = tensors_in(arguments);
        TORCH_CHECK(!waits_for_values(op, inputs), schema.name(), " waits for the device");
        if (trace_ != nullptr) {
            std::vector<std::string> texts;
            std::ranges::transform(arguments, std::back_inserter(texts), text_of);
            trace_->push_back(fmt::format("{}({})", schema.name(), fmt::join(texts, ", ")));
        }
        const bool writes = schema.is_mutable() && !op.hasTag(at::Tag::inplace_view);
        for (std::size_t index = 0; writes && index < arguments.size(); ++index) {
            if (schema.is_mutable({c10::SchemaArgType::input, index})) {
                std::ranges::for_each(tensors_in(arguments[index]), [&](const auto& tensor) { back_up(tensor); });
            }
        }
        op.redispatchBoxed(keys & c10::DispatchKeySet(c10::DispatchKeySet::FULL_AFTER, recording_key), &stack);

        Call call{op};
        for (const auto& output : tensors_in(torch::jit::last(stack, schema.returns().size()))) {
            const bool is_new =
                std::ranges::none_of(inputs, [&](const auto& input) { return output.is_alias_of(input); });
            call.outputs.push_back(is_new ? output.tensor_data() : at::Tensor());
            if (is_new) {
                own_.insert(output.storage().unsafeGetStorageImpl());
            }
        }
        if (writes || std::ranges::any_of(call.outputs, &at::Tensor::defined)) {
            for (const auto& argument : arguments) {
                call.arguments.push_back(
                    mapped(argument, [&](const at::Tensor& tensor) { return address_of(tensor); }));
            }
            calls_.push_back(std::move(call));
        }
    }

    void undo_writes() {
        for (; !overwritten_.empty(); overwritten_.pop_back()) {
            overwritten_.back().first.copy_(overwritten_.back().second);
        }
    }

    void replay() const {
        TORCH_CHECK(std::ranges::none_of(borrowed_, [](const auto& storage) { return storage.expired(); }),
                    "a graph reads memory that has been freed");
        const at::AutoDispatchBelowADInplaceOrView below_autograd;
        for (auto [op, stack, outputs] : calls_) {
            op.callBoxed(stack);
            const auto results = tensors_in(stack);
            for (std::size_t index = 0; index < outputs.size(); ++index) {
                const auto& output = outputs[index];
                if (output.defined() && op.schema().name().find("empty") != std::string::npos) {
                    // Whatever the host wrote there is gone. These bytes read as NaN, or as -1.
                    std::memset(output.data_ptr(), 0xFF, output.nbytes());
                } else if (output.defined()) {
                    output.copy_(results[index]);
                }
            }
        }
    }

private:
    struct Call {
        c10::OperatorHandle op;
        torch::jit::Stack arguments;
        /// An output that is a view of an argument is left undefined.
        Tensors outputs;
    };

    bool owns(const at::Tensor& tensor) const { return own_.contains(tensor.storage().unsafeGetStorageImpl()); }

    void back_up(const at::Tensor& tensor) {
        if (!owns(tensor)) {
            overwritten_.emplace_back(tensor.tensor_data(), tensor.clone());
        }
    }

    /// A graph keeps alive only the memory that it made.
    at::Tensor address_of(const at::Tensor& tensor) {
        if (is_number(tensor) || owns(tensor)) {
            return tensor.tensor_data();
        }
        borrowed_.push_back(tensor.storage().getWeakStorageImpl());
        return at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(), tensor.options());
    }

    Trace* trace_;
    std::vector<Call> calls_;
    std::set<const c10::StorageImpl*> own_;
    std::vector<c10::weak_intrusive_ptr<c10::StorageImpl>> borrowed_;
    std::vector<std::pair<at::Tensor, at::Tensor>> overwritten_;
};

class Recorder : public c10::OperatorKernel {
public:
    explicit Recorder(Graph& graph) : graph_(graph) {}

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
        const c10::impl::ExcludeDispatchKeyGuard not_inside_kernels(recording_key);
        graph_.add(op, keys, *stack);
    }

private:
    Graph& graph_;
};

} // namespace

model::Replay record_graph(const std::function<void()>& work, Trace* trace) {
    const auto graph = std::make_shared<Graph>(trace);
    const auto undo = c10::make_scope_exit([&] { graph->undo_writes(); });
    auto registration = MAKE_TORCH_LIBRARY_IMPL(_, Fake);
    registration.fallback(torch::CppFunction::makeFromBoxedFunctor(std::make_unique<Recorder>(*graph)));
    const c10::impl::IncludeDispatchKeyGuard recording(recording_key);
    work();
    return [graph] { graph->replay(); };
}

model::Compute cpu_as_gpu(at::ScalarType precision) {
    return {.precision = precision,
            .widened_products = true,
            .padded_attention = true,
            .stream_dropout = true,
            .stream_noise = true,
            .updates_ahead = 2,
            .new_capture = [] { return [](const std::function<void()>& work) { return record_graph(work); }; }};
}

} // namespace eigenscope::test
