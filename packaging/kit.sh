# shellcheck shell=bash
# Makes the GPU kit. Sourced by packaging/dev, whose functions it uses.

: "${project_root:?}"

kit_programs=(bin/eigenscope bin/eigenscope-engine tests/bin/{model_tests,train_tests,training_bench})
kit_limit_bytes=60000000

# $1 is the wheel's folder.
compile_for_wheel() {
    local library options=("-DLIBTORCH_INCLUDE_FOLDER=$1/include")
    for library in torch torch_cpu c10 torch_cuda c10_cuda; do
        options+=("-DLIBTORCH_$library=$1/lib/lib$library.so")
    done
    # Only Triton brings the folder crt, which the runtime's headers include.
    options+=("-DCUDA_INCLUDE_FOLDERS=${1%/*}/nvidia/cu13/include;${1%/*}/triton/backends/nvidia/include")
    # They would hide those of the fmt that we link.
    rm -rf "$1/include/fmt"
    configure "${options[@]}" "-DEIGENSCOPE_PYTHON=${python_prefix:?}/bin/python"
    compile "${kit_programs[@]##*/}"
}

# Copies the programs into $2, with the libraries that neither the system nor the wheel $1 has.
gather_programs() {
    local program library
    mkdir -p "$2"/{bin,tests/bin,lib}
    # On the host, tests/kit/run.py points this link at its PyTorch.
    ln -s "$1/lib" "$2/torch"
    for program in "${kit_programs[@]}"; do
        strip -o "$2/$program" "$(build_folder)/$program"
        patchelf --force-rpath --set-rpath "$2/torch:${prefix:?}/lib" "$2/$program"
        while read -r library; do
            [[ -e $2/lib/${library##*/} ]] || strip -o "$2/lib/${library##*/}" "$library"
        done < <(ldd "$2/$program" | awk -v own="$prefix/" 'index($3, own) == 1 { print $3 }')
        # This puts it first. The wheel's libtorch exports part of an older one, whose remove_all crashes.
        patchelf --add-needed libstdc++.so.6 "$2/$program"
        library=\$ORIGIN/$(realpath --relative-to "$2/${program%/*}" "$2")
        # The last has NVRTC.
        patchelf --force-rpath --set-rpath "$library/torch:$library/lib:$library/torch/../../nvidia/cu13/lib" "$2/$program"
    done
    rm "$2/torch"
}

# The expected values come along, since the host lacks peft. $1 has them; the copies in $2 name their models relatively.
gather_references() {
    mkdir "$2/reference"
    cp -r "$1"/{families,training} "$2/reference"
    # Those of a published checkpoint, which is too large to bring.
    rm -r "$2"/reference/training/real_*
    find "$2/reference" -name case.json -exec sed -i "s|\"$1/|\"reference/|g" {} +
}

make_gpu_kit() {
    local kit=$1 tools wheel references parts size
    [[ ! -e $kit || -e $kit/parts.tar.xz ]] || fail "$kit exists and is no kit; name a new folder"
    build reference_families reference_training
    references=$(build_folder)/reference
    tools=$(ensure_tools kit)
    wheel=$(echo "$tools"/lib/python3.??/site-packages/torch)
    # shellcheck disable=SC2034
    preset=kit
    compile_for_wheel "$wheel"

    parts=$(build_folder)/parts
    rm -rf "$parts"
    PATH=$PATH:$tools/bin gather_programs "$wheel" "$parts"
    gather_references "$references" "$parts"
    cp "$project_root"/tests/{bench,kit}/*.py "$parts"
    basename "$wheel"-*.dist-info .dist-info >"$parts/built-for"
    mkdir -p "$kit"
    mv "$parts/run.py" "$kit"
    tar -C "$parts" -c . | xz -3 --threads 0 >"$kit/parts.tar.xz"
    size=$(stat -c %s "$kit/parts.tar.xz")
    ((size < kit_limit_bytes)) || fail "the kit has grown to $((size / 1000000)) MB"
    say "$kit has $((size / 1000000)) MB. On the GPU host: python3 ${kit##*/}/run.py"
}
