# Bash completion for cubesum.
# shellcheck shell=bash

_cubesum() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' choices='' each
    local commands='prove check keygen verify rounds inspect compile bench plan doctor openvm'
    local workloads='product-ext product-mixed product-base r1cs logup'
    local options='--json --help --backend --comm --threads --timeout --memory-limit'
    local shapes='--vars --field --order --skip --rows --period'
    COMPREPLY=()

    # Bash splits --name=value at the sign.
    if [[ $word == = ]]; then
        word=''
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ " $commands " == *" $each "* ]] || continue
        command+=${command:+ }$each commands=''
        [[ $each == openvm ]] && commands='prove import bench'
    done
    case $command in
    '' | openvm) options='--json --help --version' ;;
    inspect) options='--json --help' ;;
    prove) options+=' --output --key --min-bits' ;;
    keygen | 'openvm import') options+=' --output' ;;
    verify) options+=' --key --publics --min-bits' ;;
    rounds) options+=' --challenges' ;;
    bench) options+=" $shapes --from --replay-ranks --latency --bandwidth" workloads+=' ntt reduce' ;;
    plan) options+=" $shapes --ranks --latency --bandwidth" ;;
    esac

    case $before in
    --backend) choices='auto cuda cpu' ;;
    --comm) choices='auto nccl mpi none' ;;
    --field) choices='koalabear babybear goldilocks' ;;
    --order) choices='low high' ;;
    --from) choices='source host pinned' ;;
    --skip) choices='0 1 2 3 4 5 6' ;;
    --threads | --timeout | --memory-limit | --min-bits | --vars | --rows | --period | --ranks) return ;;
    --replay-ranks | --latency | --bandwidth) return ;;
    *)
        if [[ $word == -* ]]; then
            choices=$options
        elif [[ -n $commands ]]; then
            choices=$commands
        else
            [[ $command == bench || $command == plan ]] && choices=$workloads
            mapfile -t COMPREPLY < <(compgen -f -- "$word")
        fi
        ;;
    esac
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o filenames -F _cubesum cubesum
