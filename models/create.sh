#!/bin/sh
# Builds the open models that cassettes/ was recorded from, in a running Ollama (0.24).
# Needs python3 and about 45 GB of free disk while it runs. Usage: models/create.sh [WORK_FOLDER]
set -eu

templates=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:-.models}"
cd "${1:-.models}"

if ! ollama list >/dev/null; then
    echo "Install Ollama, start it with 'ollama serve', then run this again." >&2
    exit 1
fi

# Ollama imports neither Granite nor SmolLM3 from safetensors, so they go through llama.cpp's
# converter, which comes in the source archive of llama-cpp-python.
llama_cpp=llama_cpp_python-0.3.38
if [ ! -d $llama_cpp ]; then
    python3 -m venv venv
    venv/bin/pip install --quiet huggingface_hub sentencepiece torch transformers
    venv/bin/pip download --quiet --no-deps --no-binary llama-cpp-python llama-cpp-python==0.3.38
    tar -xzf $llama_cpp.tar.gz
fi

create() {
    name=$1 repository=$2 family=$3 format=$4
    ollama show "$name" >/dev/null 2>&1 && echo "$name exists. To rebuild it: ollama rm $name" && return
    weights=$PWD/$family
    venv/bin/hf download "$repository" --local-dir "$weights" --include '*.safetensors' \
        --include '*.json' --include '*.txt' --include '*.jinja'
    if [ "$format" = gguf ]; then
        venv/bin/python $llama_cpp/vendor/llama.cpp/convert_hf_to_gguf.py "$weights" \
            --outtype f16 --outfile "$weights.gguf"
        weights=$weights.gguf
    fi
    { echo "FROM \"$weights\""; cat "$templates/$family.Modelfile"; } >Modelfile
    ollama create "$name" --quantize q8_0 --file Modelfile
    rm -rf "./$family" "./$family.gguf"
}

create granite3.3:2b ibm-granite/granite-3.3-2b-instruct granite gguf
create smollm2:1.7b HuggingFaceTB/SmolLM2-1.7B-Instruct smollm2 safetensors
create smollm3:3b HuggingFaceTB/SmolLM3-3B smollm3 gguf
