# PIPELINE DEFINITION
# Name: quantgate
# Description: Quantize a model, and release the fastest candidate that still answers like the original.
# Inputs:
#    calibration: str [Default: '']
#    data: str [Default: '']
#    deploy: bool [Default: False]
#    deploy_settings: dict [Default: {}]
#    env: str [Default: '']
#    force: bool [Default: False]
#    gguf: list [Default: []]
#    model: str
#    name: str [Default: '']
#    namespace: str [Default: '']
#    placement: str [Default: '']
#    prompts: dict [Default: {}]
#    quality: str [Default: 'strict']
#    recipes: str [Default: '']
#    requested_by: str [Default: '']
#    revision: str [Default: '']
#    store: str
#    task: str [Default: '']
#    thresholds: dict [Default: {}]
components:
  comp-candidate:
    executorLabel: exec-candidate
    inputDefinitions:
      artifacts:
        answers:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        converted:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        recipe:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        built:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-condition-3:
    dag:
      tasks:
        refuse:
          cachingOptions: {}
          componentRef:
            name: comp-refuse
          inputs:
            parameters:
              reason:
                componentInputParameter: pipelinechannel--publish-refusal
          taskInfo:
            name: refuse
    inputDefinitions:
      parameters:
        pipelinechannel--publish-refusal:
          parameterType: STRING
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-condition-4:
    dag:
      tasks:
        deploy:
          cachingOptions: {}
          componentRef:
            name: comp-deploy
          inputs:
            artifacts:
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              digest:
                componentInputParameter: pipelinechannel--publish-to_deploy
          taskInfo:
            name: deploy
    inputDefinitions:
      artifacts:
        pipelinechannel--resolve-plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--publish-to_deploy:
          parameterType: STRING
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-condition-5:
    dag:
      tasks:
        condition-3:
          componentRef:
            name: comp-condition-3
          dependentTasks:
          - publish
          inputs:
            parameters:
              pipelinechannel--publish-refusal:
                taskOutputParameter:
                  outputParameterKey: refusal
                  producerTask: publish
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          taskInfo:
            name: refused
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--publish-refusal']
              != ''
        condition-4:
          componentRef:
            name: comp-condition-4
          dependentTasks:
          - publish
          inputs:
            artifacts:
              pipelinechannel--resolve-plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              pipelinechannel--publish-to_deploy:
                taskOutputParameter:
                  outputParameterKey: to_deploy
                  producerTask: publish
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          taskInfo:
            name: to-deploy
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--publish-to_deploy']
              != ''
        convert:
          cachingOptions: {}
          componentRef:
            name: comp-convert
          dependentTasks:
          - download
          - reference
          inputs:
            artifacts:
              answers:
                taskOutputArtifact:
                  outputArtifactKey: answers
                  producerTask: reference
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
              source:
                taskOutputArtifact:
                  outputArtifactKey: source
                  producerTask: download
          taskInfo:
            name: convert
        download:
          cachingOptions: {}
          componentRef:
            name: comp-download
          inputs:
            artifacts:
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
          taskInfo:
            name: download
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          dependentTasks:
          - convert
          - reference
          inputs:
            artifacts:
              pipelinechannel--convert-converted:
                taskOutputArtifact:
                  outputArtifactKey: converted
                  producerTask: convert
              pipelinechannel--reference-answers:
                taskOutputArtifact:
                  outputArtifactKey: answers
                  producerTask: reference
              pipelinechannel--resolve-plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              pipelinechannel--prepare-affinity:
                componentInputParameter: pipelinechannel--prepare-affinity
              pipelinechannel--prepare-tolerations:
                componentInputParameter: pipelinechannel--prepare-tolerations
              pipelinechannel--resolve-Output:
                componentInputParameter: pipelinechannel--resolve-Output
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          iteratorPolicy:
            parallelismLimit: 1
          parameterIterator:
            itemInput: pipelinechannel--resolve-Output-loop-item
            items:
              inputParameter: pipelinechannel--resolve-Output
          taskInfo:
            name: recipes
        publish:
          cachingOptions: {}
          componentRef:
            name: comp-publish
          dependentTasks:
          - select
          inputs:
            artifacts:
              run:
                taskOutputArtifact:
                  outputArtifactKey: selected
                  producerTask: select
            parameters:
              deploy:
                componentInputParameter: pipelinechannel--deploy
              known:
                runtimeValue:
                  constant: false
          taskInfo:
            name: publish
        reference:
          cachingOptions: {}
          componentRef:
            name: comp-reference
          dependentTasks:
          - download
          inputs:
            artifacts:
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
              source:
                taskOutputArtifact:
                  outputArtifactKey: source
                  producerTask: download
          taskInfo:
            name: reference
        select:
          cachingOptions: {}
          componentRef:
            name: comp-select
          dependentTasks:
          - convert
          - for-loop-2
          - reference
          inputs:
            artifacts:
              answers:
                taskOutputArtifact:
                  outputArtifactKey: answers
                  producerTask: reference
              candidates:
                taskOutputArtifact:
                  outputArtifactKey: pipelinechannel--candidate-built
                  producerTask: for-loop-2
              converted:
                taskOutputArtifact:
                  outputArtifactKey: converted
                  producerTask: convert
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
          taskInfo:
            name: select
    inputDefinitions:
      artifacts:
        pipelinechannel--resolve-plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--deploy:
          parameterType: BOOLEAN
        pipelinechannel--prepare-affinity:
          parameterType: STRUCT
        pipelinechannel--prepare-tolerations:
          parameterType: LIST
        pipelinechannel--resolve-Output:
          parameterType: LIST
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-condition-6:
    dag:
      tasks:
        condition-7:
          componentRef:
            name: comp-condition-7
          dependentTasks:
          - publish-2
          inputs:
            parameters:
              pipelinechannel--publish-2-refusal:
                taskOutputParameter:
                  outputParameterKey: refusal
                  producerTask: publish-2
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          taskInfo:
            name: refused
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--publish-2-refusal']
              != ''
        condition-8:
          componentRef:
            name: comp-condition-8
          dependentTasks:
          - publish-2
          inputs:
            artifacts:
              pipelinechannel--resolve-plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              pipelinechannel--publish-2-to_deploy:
                taskOutputParameter:
                  outputParameterKey: to_deploy
                  producerTask: publish-2
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          taskInfo:
            name: to-deploy
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--publish-2-to_deploy']
              != ''
        publish-2:
          cachingOptions: {}
          componentRef:
            name: comp-publish-2
          inputs:
            artifacts:
              run:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              deploy:
                componentInputParameter: pipelinechannel--deploy
              known:
                runtimeValue:
                  constant: true
          taskInfo:
            name: publish-2
    inputDefinitions:
      artifacts:
        pipelinechannel--resolve-plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--deploy:
          parameterType: BOOLEAN
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-condition-7:
    dag:
      tasks:
        refuse-2:
          cachingOptions: {}
          componentRef:
            name: comp-refuse-2
          inputs:
            parameters:
              reason:
                componentInputParameter: pipelinechannel--publish-2-refusal
          taskInfo:
            name: refuse-2
    inputDefinitions:
      parameters:
        pipelinechannel--publish-2-refusal:
          parameterType: STRING
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-condition-8:
    dag:
      tasks:
        deploy-2:
          cachingOptions: {}
          componentRef:
            name: comp-deploy-2
          inputs:
            artifacts:
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              digest:
                componentInputParameter: pipelinechannel--publish-2-to_deploy
          taskInfo:
            name: deploy-2
    inputDefinitions:
      artifacts:
        pipelinechannel--resolve-plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--publish-2-to_deploy:
          parameterType: STRING
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-condition-branches-1:
    dag:
      tasks:
        condition-5:
          componentRef:
            name: comp-condition-5
          inputs:
            artifacts:
              pipelinechannel--resolve-plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              pipelinechannel--deploy:
                componentInputParameter: pipelinechannel--deploy
              pipelinechannel--prepare-affinity:
                componentInputParameter: pipelinechannel--prepare-affinity
              pipelinechannel--prepare-tolerations:
                componentInputParameter: pipelinechannel--prepare-tolerations
              pipelinechannel--resolve-Output:
                componentInputParameter: pipelinechannel--resolve-Output
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          taskInfo:
            name: new
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--resolve-build'] ==
              true
        condition-6:
          componentRef:
            name: comp-condition-6
          inputs:
            artifacts:
              pipelinechannel--resolve-plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              pipelinechannel--deploy:
                componentInputParameter: pipelinechannel--deploy
              pipelinechannel--resolve-build:
                componentInputParameter: pipelinechannel--resolve-build
          taskInfo:
            name: run-before
          triggerPolicy:
            condition: '!(inputs.parameter_values[''pipelinechannel--resolve-build'']
              == true)'
    inputDefinitions:
      artifacts:
        pipelinechannel--resolve-plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--deploy:
          parameterType: BOOLEAN
        pipelinechannel--prepare-affinity:
          parameterType: STRUCT
        pipelinechannel--prepare-tolerations:
          parameterType: LIST
        pipelinechannel--resolve-Output:
          parameterType: LIST
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
  comp-convert:
    executorLabel: exec-convert
    inputDefinitions:
      artifacts:
        answers:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        source:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        converted:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-deploy:
    executorLabel: exec-deploy
    inputDefinitions:
      artifacts:
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        digest:
          parameterType: STRING
  comp-deploy-2:
    executorLabel: exec-deploy-2
    inputDefinitions:
      artifacts:
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        digest:
          parameterType: STRING
  comp-download:
    executorLabel: exec-download
    inputDefinitions:
      artifacts:
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        source:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-for-loop-2:
    dag:
      outputs:
        artifacts:
          pipelinechannel--candidate-built:
            artifactSelectors:
            - outputArtifactKey: built
              producerSubtask: candidate
      tasks:
        candidate:
          cachingOptions: {}
          componentRef:
            name: comp-candidate
          inputs:
            artifacts:
              answers:
                componentInputArtifact: pipelinechannel--reference-answers
              converted:
                componentInputArtifact: pipelinechannel--convert-converted
              plan:
                componentInputArtifact: pipelinechannel--resolve-plan
            parameters:
              recipe:
                componentInputParameter: pipelinechannel--resolve-Output-loop-item
          taskInfo:
            name: candidate
    inputDefinitions:
      artifacts:
        pipelinechannel--convert-converted:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        pipelinechannel--reference-answers:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        pipelinechannel--resolve-plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--prepare-affinity:
          parameterType: STRUCT
        pipelinechannel--prepare-tolerations:
          parameterType: LIST
        pipelinechannel--resolve-Output:
          parameterType: LIST
        pipelinechannel--resolve-Output-loop-item:
          parameterType: STRING
        pipelinechannel--resolve-build:
          parameterType: BOOLEAN
    outputDefinitions:
      artifacts:
        pipelinechannel--candidate-built:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
  comp-prepare:
    executorLabel: exec-prepare
    inputDefinitions:
      parameters:
        calibration:
          parameterType: STRING
        data:
          parameterType: STRING
        deploy:
          parameterType: BOOLEAN
        deploy_settings:
          parameterType: STRUCT
        env:
          parameterType: STRING
        force:
          parameterType: BOOLEAN
        gguf:
          parameterType: LIST
        model:
          parameterType: STRING
        name:
          parameterType: STRING
        namespace:
          parameterType: STRING
        placement:
          parameterType: STRING
        prompts:
          parameterType: STRUCT
        quality:
          parameterType: STRING
        recipes:
          parameterType: STRING
        requested_by:
          parameterType: STRING
        revision:
          parameterType: STRING
        store:
          parameterType: STRING
        task:
          parameterType: STRING
        thresholds:
          parameterType: STRUCT
    outputDefinitions:
      parameters:
        affinity:
          parameterType: STRUCT
        request:
          parameterType: STRING
        tolerations:
          parameterType: LIST
  comp-publish:
    executorLabel: exec-publish
    inputDefinitions:
      artifacts:
        run:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        deploy:
          parameterType: BOOLEAN
        known:
          parameterType: BOOLEAN
    outputDefinitions:
      parameters:
        refusal:
          parameterType: STRING
        to_deploy:
          parameterType: STRING
  comp-publish-2:
    executorLabel: exec-publish-2
    inputDefinitions:
      artifacts:
        run:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        deploy:
          parameterType: BOOLEAN
        known:
          parameterType: BOOLEAN
    outputDefinitions:
      parameters:
        refusal:
          parameterType: STRING
        to_deploy:
          parameterType: STRING
  comp-reference:
    executorLabel: exec-reference
    inputDefinitions:
      artifacts:
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        source:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        answers:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-refuse:
    executorLabel: exec-refuse
    inputDefinitions:
      parameters:
        reason:
          parameterType: STRING
  comp-refuse-2:
    executorLabel: exec-refuse-2
    inputDefinitions:
      parameters:
        reason:
          parameterType: STRING
  comp-resolve:
    executorLabel: exec-resolve
    inputDefinitions:
      parameters:
        request:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: LIST
        build:
          parameterType: BOOLEAN
  comp-select:
    executorLabel: exec-select
    inputDefinitions:
      artifacts:
        answers:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        candidates:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
        converted:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        plan:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        selected:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-candidate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - candidate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef candidate(\n    recipe: str, plan: Input[Artifact], answers:\
          \ Input[Artifact], converted: Input[Model], built: Output[Model]\n) -> None:\n\
          \    \"\"\"Quantize by one recipe, and score the result.\"\"\"\n    from\
          \ pathlib import Path\n\n    from quantgate_components.gate.candidate import\
          \ build_candidate\n    from quantgate_pipelines.events import step\n\n \
          \   with step(recipe) as summary:\n        folders = (Path(artifact.path)\
          \ for artifact in (plan, answers, converted, built))\n        result = build_candidate(recipe,\
          \ *folders)\n        summary.text = f\"{result.outcome}: {result.problem}\"\
          \ if result.problem else result.outcome\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-convert:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - convert
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef convert(plan: Input[Artifact], source: Input[Model], answers:\
          \ Input[Artifact], converted: Output[Model]) -> None:\n    \"\"\"Export\
          \ the source unquantized, and check that it still gives the same answers.\"\
          \"\"\n    from pathlib import Path\n\n    from quantgate_components.quantize.convert\
          \ import convert\n    from quantgate_pipelines.events import step\n\n  \
          \  with step(\"convert\") as summary:\n        conversion = convert(Path(plan.path),\
          \ Path(source.path), Path(answers.path), Path(converted.path))\n       \
          \ verb = \"matches\" if conversion.outcome == \"pass\" else \"differs from\"\
          \n        summary.text = f\"{conversion.precision} {conversion.settings.format.upper()}\
          \ {verb} the source\"\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-deploy:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - deploy
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef deploy(plan: Input[Artifact], digest: str) -> None:\n    \"\"\
          \"Roll the artifact out on KServe and check its answers. If that fails,\
          \ put back what was there.\"\"\"\n    from pathlib import Path\n\n    from\
          \ quantgate_components import files\n    from quantgate_components.deploy.draft\
          \ import draft_deploy\n    from quantgate_components.deploy.promote import\
          \ promote\n    from quantgate_components.plan import PLAN, Plan\n    from\
          \ quantgate_components.store.store import Store\n    from quantgate_pipelines.events\
          \ import exit_on_sigterm, step\n\n    exit_on_sigterm()\n    with step(\"\
          deploy\") as summary:\n        planned = files.load(Plan, Path(plan.path),\
          \ PLAN)\n        request, store = planned.request, Store(planned.request.store,\
          \ planned.name)\n        assert request.deploy\n        outcome = promote(store,\
          \ draft_deploy(store, request.deploy, request.requested_by, digest=digest),\
          \ print)\n        summary.text = f\"release {outcome.release} of {outcome.environment}\
          \ answers correctly\"\n        summary.result = {\"deployed\": outcome.model_dump()}\n\
          \n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-deploy-2:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - deploy
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef deploy(plan: Input[Artifact], digest: str) -> None:\n    \"\"\
          \"Roll the artifact out on KServe and check its answers. If that fails,\
          \ put back what was there.\"\"\"\n    from pathlib import Path\n\n    from\
          \ quantgate_components import files\n    from quantgate_components.deploy.draft\
          \ import draft_deploy\n    from quantgate_components.deploy.promote import\
          \ promote\n    from quantgate_components.plan import PLAN, Plan\n    from\
          \ quantgate_components.store.store import Store\n    from quantgate_pipelines.events\
          \ import exit_on_sigterm, step\n\n    exit_on_sigterm()\n    with step(\"\
          deploy\") as summary:\n        planned = files.load(Plan, Path(plan.path),\
          \ PLAN)\n        request, store = planned.request, Store(planned.request.store,\
          \ planned.name)\n        assert request.deploy\n        outcome = promote(store,\
          \ draft_deploy(store, request.deploy, request.requested_by, digest=digest),\
          \ print)\n        summary.text = f\"release {outcome.release} of {outcome.environment}\
          \ answers correctly\"\n        summary.result = {\"deployed\": outcome.model_dump()}\n\
          \n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-download:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - download
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef download(plan: Input[Artifact], source: Output[Model]) -> None:\n\
          \    \"\"\"Fetch only the files that the model needs.\"\"\"\n    from pathlib\
          \ import Path\n\n    from quantgate_components import files\n    from quantgate_components.plan\
          \ import PLAN, Plan\n    from quantgate_pipelines.events import step\n\n\
          \    with step(\"download\") as summary:\n        snapshot = files.load(Plan,\
          \ Path(plan.path), PLAN).snapshot\n        snapshot.download(Path(source.path))\n\
          \        summary.text = f\"{len(snapshot.files)} files, {sum(snapshot.files.values())\
          \ / 1e6:,.0f} MB\"\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-prepare:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - prepare
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef prepare(\n    model: str,\n    name: str,\n    revision: str,\n\
          \    task: str,\n    recipes: str,\n    gguf: list[str],\n    quality: str,\n\
          \    thresholds: dict[str, float],\n    prompts: dict[str, str],\n    data:\
          \ str,\n    calibration: str,\n    store: str,\n    force: bool,\n    requested_by:\
          \ str,\n    placement: str,\n    deploy: bool,\n    namespace: str,\n  \
          \  env: str,\n    deploy_settings: dict,  # type: ignore[type-arg]\n) ->\
          \ NamedTuple(\"Prepared\", [(\"request\", str), (\"affinity\", dict), (\"\
          tolerations\", list)]):  # type: ignore[valid-type]\n    \"\"\"Check the\
          \ parameters, and choose the nodes for the steps whose results depend on\
          \ the CPU.\"\"\"\n    fields = dict(locals())\n    import os\n\n    from\
          \ quantgate_components.prepare import prepare\n    from quantgate_pipelines.events\
          \ import step\n\n    with step(\"prepare\") as summary:\n        prepared\
          \ = prepare(fields, on_cluster=\"KFP_POD_NAME\" in os.environ)\n       \
          \ destination = prepared.request.deploy\n        summary.text = f\"{destination.namespace}\
          \ can take it\" if destination else \"\"\n    return prepared.request.model_dump_json(),\
          \ prepared.affinity, prepared.tolerations\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-publish:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - publish
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef publish(run: Input[Artifact], known: bool, deploy: bool) -> NamedTuple(\
          \  # type: ignore[valid-type]\n    \"Published\", [(\"refusal\", str), (\"\
          to_deploy\", str)]\n):\n    \"\"\"Record the run, and release its artifact\
          \ if it passed. Return the reason if it did not.\"\"\"\n    from pathlib\
          \ import Path\n\n    from quantgate_components.store.publish import publish,\
          \ publish_known\n    from quantgate_pipelines.events import step\n\n   \
          \ with step(\"publish\") as summary:\n        outcome = (publish_known if\
          \ known else publish)(Path(run.path))\n        summary.text = f\"released\
          \ {outcome.digest!s:.12}\" if outcome.changed else \"no new release\"\n\
          \        summary.result = outcome.model_dump()\n    return \"\" if outcome.verdict\
          \ == \"pass\" else outcome.reason, (deploy and outcome.digest) or \"\"\n\
          \n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-publish-2:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - publish
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef publish(run: Input[Artifact], known: bool, deploy: bool) -> NamedTuple(\
          \  # type: ignore[valid-type]\n    \"Published\", [(\"refusal\", str), (\"\
          to_deploy\", str)]\n):\n    \"\"\"Record the run, and release its artifact\
          \ if it passed. Return the reason if it did not.\"\"\"\n    from pathlib\
          \ import Path\n\n    from quantgate_components.store.publish import publish,\
          \ publish_known\n    from quantgate_pipelines.events import step\n\n   \
          \ with step(\"publish\") as summary:\n        outcome = (publish_known if\
          \ known else publish)(Path(run.path))\n        summary.text = f\"released\
          \ {outcome.digest!s:.12}\" if outcome.changed else \"no new release\"\n\
          \        summary.result = outcome.model_dump()\n    return \"\" if outcome.verdict\
          \ == \"pass\" else outcome.reason, (deploy and outcome.digest) or \"\"\n\
          \n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-reference:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - reference
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef reference(plan: Input[Artifact], source: Input[Model], answers:\
          \ Output[Artifact]) -> None:\n    \"\"\"Record the source model's answers,\
          \ in FP32.\"\"\"\n    from pathlib import Path\n\n    from quantgate_components.gate.reference\
          \ import write_reference\n    from quantgate_pipelines.events import step\n\
          \n    with step(\"reference\") as summary:\n        rows = write_reference(Path(plan.path),\
          \ Path(source.path), Path(answers.path))\n        summary.text = f\"the\
          \ source's answers for {rows:,} rows\"\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-refuse:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - refuse
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef refuse(reason: str) -> None:\n    \"\"\"Fail the run. A failed\
          \ step publishes no outputs, so this is not the step that writes the report.\"\
          \"\"\n    raise SystemExit(reason)\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-refuse-2:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - refuse
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef refuse(reason: str) -> None:\n    \"\"\"Fail the run. A failed\
          \ step publishes no outputs, so this is not the step that writes the report.\"\
          \"\"\n    raise SystemExit(reason)\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-resolve:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - resolve
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef resolve(request: str, plan: Output[Artifact], build: dsl.OutputPath(bool))\
          \ -> list[str]:  # type: ignore[valid-type]\n    \"\"\"Pin the source and\
          \ the data, refuse what cannot work, and look for an earlier run with the\
          \ same key.\"\"\"\n    from pathlib import Path\n\n    from quantgate_components.request\
          \ import Request\n    from quantgate_components.resolve import resolve\n\
          \    from quantgate_pipelines.events import step\n\n    with step(\"resolve\"\
          ) as summary:\n        planned, known = resolve(Request.model_validate_json(request),\
          \ Path(plan.path))\n        source = planned.snapshot.source\n        summary.text\
          \ = f\"{source.model} at {source.revision[:10]}, {'run before' if known\
          \ else planned.task}\"\n    Path(build).write_text(\"false\" if known else\
          \ \"true\")\n    return planned.recipes\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
    exec-select:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - select
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef select(\n    plan: Input[Artifact],\n    answers: Input[Artifact],\n\
          \    converted: Input[Model],\n    candidates: Input[list[Model]],\n   \
          \ selected: Output[Model],\n) -> None:\n    \"\"\"Time the candidates that\
          \ passed, confirm the fastest, and write the report.\"\"\"\n    from pathlib\
          \ import Path\n\n    from quantgate_components.gate.select import select\n\
          \    from quantgate_pipelines.events import step\n\n    with step(\"select\"\
          ) as summary:\n        built = [Path(candidate.path) for candidate in candidates]\n\
          \        report = select(Path(plan.path), Path(answers.path), Path(converted.path),\
          \ built, Path(selected.path))\n        summary.text = report.recipe or \"\
          nothing passes\"\n\n"
        image: registry.example.com/quantgate/pipeline:0.1.0
pipelineInfo:
  description: Quantize a model, and release the fastest candidate that still answers
    like the original.
  name: quantgate
root:
  dag:
    tasks:
      condition-branches-1:
        componentRef:
          name: comp-condition-branches-1
        dependentTasks:
        - prepare
        - resolve
        inputs:
          artifacts:
            pipelinechannel--resolve-plan:
              taskOutputArtifact:
                outputArtifactKey: plan
                producerTask: resolve
          parameters:
            pipelinechannel--deploy:
              componentInputParameter: deploy
            pipelinechannel--prepare-affinity:
              taskOutputParameter:
                outputParameterKey: affinity
                producerTask: prepare
            pipelinechannel--prepare-tolerations:
              taskOutputParameter:
                outputParameterKey: tolerations
                producerTask: prepare
            pipelinechannel--resolve-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: resolve
            pipelinechannel--resolve-build:
              taskOutputParameter:
                outputParameterKey: build
                producerTask: resolve
        taskInfo:
          name: condition-branches-1
      prepare:
        cachingOptions: {}
        componentRef:
          name: comp-prepare
        inputs:
          parameters:
            calibration:
              componentInputParameter: calibration
            data:
              componentInputParameter: data
            deploy:
              componentInputParameter: deploy
            deploy_settings:
              componentInputParameter: deploy_settings
            env:
              componentInputParameter: env
            force:
              componentInputParameter: force
            gguf:
              componentInputParameter: gguf
            model:
              componentInputParameter: model
            name:
              componentInputParameter: name
            namespace:
              componentInputParameter: namespace
            placement:
              componentInputParameter: placement
            prompts:
              componentInputParameter: prompts
            quality:
              componentInputParameter: quality
            recipes:
              componentInputParameter: recipes
            requested_by:
              componentInputParameter: requested_by
            revision:
              componentInputParameter: revision
            store:
              componentInputParameter: store
            task:
              componentInputParameter: task
            thresholds:
              componentInputParameter: thresholds
        taskInfo:
          name: prepare
      resolve:
        cachingOptions: {}
        componentRef:
          name: comp-resolve
        dependentTasks:
        - prepare
        inputs:
          parameters:
            request:
              taskOutputParameter:
                outputParameterKey: request
                producerTask: prepare
        taskInfo:
          name: resolve
  inputDefinitions:
    parameters:
      calibration:
        defaultValue: ''
        description: A text file to calibrate on. By default, 64 rows are set aside
          from the data.
        isOptional: true
        parameterType: STRING
      data:
        defaultValue: ''
        description: A text file to judge on, with one text on each line. By default,
          the built-in probes.
        isOptional: true
        parameterType: STRING
      deploy:
        defaultValue: false
        description: Whether to roll a passing artifact out on KServe.
        isOptional: true
        parameterType: BOOLEAN
      deploy_settings:
        defaultValue: {}
        description: 'Changes to the environment''s settings, such as {"cpus": 8,
          "max_replicas": 4}.'
        isOptional: true
        parameterType: STRUCT
      env:
        defaultValue: ''
        description: The environment to deploy to. By default, it is named for the
          namespace.
        isOptional: true
        parameterType: STRING
      force:
        defaultValue: false
        description: Build again even if an earlier run had the same source, data
          and settings.
        isOptional: true
        parameterType: BOOLEAN
      gguf:
        defaultValue: []
        description: Ready-made GGUF files to gate beside them, each as REPO:FILE
          or a path.
        isOptional: true
        parameterType: LIST
      model:
        description: A Hugging Face id or URL, or a folder.
        parameterType: STRING
      name:
        defaultValue: ''
        description: The name to release under. By default, the last part of the model's
          id.
        isOptional: true
        parameterType: STRING
      namespace:
        defaultValue: ''
        description: Where to deploy. By default the environment's own, or the run's.
        isOptional: true
        parameterType: STRING
      placement:
        defaultValue: ''
        description: amx or prefer-amx, for the gate and the service. By default the
          environment's own, or amx.
        isOptional: true
        parameterType: STRING
      prompts:
        defaultValue: {}
        description: 'Prompts that the model needs and does not declare, such as {"query":
          "query: "}.'
        isOptional: true
        parameterType: STRUCT
      quality:
        defaultValue: strict
        description: strict or balanced.
        isOptional: true
        parameterType: STRING
      recipes:
        defaultValue: ''
        description: Recipes to try, separated by commas. By default, all that suit
          the task.
        isOptional: true
        parameterType: STRING
      requested_by:
        defaultValue: ''
        description: Who to record as having asked for the run.
        isOptional: true
        parameterType: STRING
      revision:
        defaultValue: ''
        description: A branch, tag or commit. By default, main.
        isOptional: true
        parameterType: STRING
      store:
        description: Where artifacts, run records and releases are kept, such as s3://bucket/models.
        parameterType: STRING
      task:
        defaultValue: ''
        description: The model's task. By default, it is worked out from the model.
        isOptional: true
        parameterType: STRING
      thresholds:
        defaultValue: {}
        description: 'Overrides for single thresholds, such as {"mean_cosine": 0.998}.'
        isOptional: true
        parameterType: STRUCT
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-candidate:
          nodeAffinity:
          - nodeAffinityJson:
              componentInputParameter: pipelinechannel--prepare-affinity
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - tolerationJson:
              componentInputParameter: pipelinechannel--prepare-tolerations
        exec-convert:
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-deploy:
          configMapAsVolume:
          - configMapName: quantgate-ca
            configMapNameParameter:
              runtimeValue:
                constant: quantgate-ca
            mountPath: /etc/quantgate/ca
            optional: true
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: GOOGLE_SERVICE_ACCOUNT_KEY
              secretKey: GOOGLE_SERVICE_ACCOUNT_KEY
            - envVar: AZURE_STORAGE_ACCESS_KEY
              secretKey: AZURE_STORAGE_ACCESS_KEY
            - envVar: AZURE_CLIENT_ID
              secretKey: AZURE_CLIENT_ID
            - envVar: AZURE_CLIENT_SECRET
              secretKey: AZURE_CLIENT_SECRET
            - envVar: AZURE_TENANT_ID
              secretKey: AZURE_TENANT_ID
            - envVar: QUANTGATE_CA_BUNDLE
              secretKey: QUANTGATE_CA_BUNDLE
            optional: true
            secretName: quantgate-store
            secretNameParameter:
              runtimeValue:
                constant: quantgate-store
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-deploy-2:
          configMapAsVolume:
          - configMapName: quantgate-ca
            configMapNameParameter:
              runtimeValue:
                constant: quantgate-ca
            mountPath: /etc/quantgate/ca
            optional: true
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: GOOGLE_SERVICE_ACCOUNT_KEY
              secretKey: GOOGLE_SERVICE_ACCOUNT_KEY
            - envVar: AZURE_STORAGE_ACCESS_KEY
              secretKey: AZURE_STORAGE_ACCESS_KEY
            - envVar: AZURE_CLIENT_ID
              secretKey: AZURE_CLIENT_ID
            - envVar: AZURE_CLIENT_SECRET
              secretKey: AZURE_CLIENT_SECRET
            - envVar: AZURE_TENANT_ID
              secretKey: AZURE_TENANT_ID
            - envVar: QUANTGATE_CA_BUNDLE
              secretKey: QUANTGATE_CA_BUNDLE
            optional: true
            secretName: quantgate-store
            secretNameParameter:
              runtimeValue:
                constant: quantgate-store
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-download:
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-prepare:
          configMapAsVolume:
          - configMapName: quantgate-ca
            configMapNameParameter:
              runtimeValue:
                constant: quantgate-ca
            mountPath: /etc/quantgate/ca
            optional: true
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: GOOGLE_SERVICE_ACCOUNT_KEY
              secretKey: GOOGLE_SERVICE_ACCOUNT_KEY
            - envVar: AZURE_STORAGE_ACCESS_KEY
              secretKey: AZURE_STORAGE_ACCESS_KEY
            - envVar: AZURE_CLIENT_ID
              secretKey: AZURE_CLIENT_ID
            - envVar: AZURE_CLIENT_SECRET
              secretKey: AZURE_CLIENT_SECRET
            - envVar: AZURE_TENANT_ID
              secretKey: AZURE_TENANT_ID
            - envVar: QUANTGATE_CA_BUNDLE
              secretKey: QUANTGATE_CA_BUNDLE
            optional: true
            secretName: quantgate-store
            secretNameParameter:
              runtimeValue:
                constant: quantgate-store
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-publish:
          configMapAsVolume:
          - configMapName: quantgate-ca
            configMapNameParameter:
              runtimeValue:
                constant: quantgate-ca
            mountPath: /etc/quantgate/ca
            optional: true
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: GOOGLE_SERVICE_ACCOUNT_KEY
              secretKey: GOOGLE_SERVICE_ACCOUNT_KEY
            - envVar: AZURE_STORAGE_ACCESS_KEY
              secretKey: AZURE_STORAGE_ACCESS_KEY
            - envVar: AZURE_CLIENT_ID
              secretKey: AZURE_CLIENT_ID
            - envVar: AZURE_CLIENT_SECRET
              secretKey: AZURE_CLIENT_SECRET
            - envVar: AZURE_TENANT_ID
              secretKey: AZURE_TENANT_ID
            - envVar: QUANTGATE_CA_BUNDLE
              secretKey: QUANTGATE_CA_BUNDLE
            optional: true
            secretName: quantgate-store
            secretNameParameter:
              runtimeValue:
                constant: quantgate-store
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-publish-2:
          configMapAsVolume:
          - configMapName: quantgate-ca
            configMapNameParameter:
              runtimeValue:
                constant: quantgate-ca
            mountPath: /etc/quantgate/ca
            optional: true
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: GOOGLE_SERVICE_ACCOUNT_KEY
              secretKey: GOOGLE_SERVICE_ACCOUNT_KEY
            - envVar: AZURE_STORAGE_ACCESS_KEY
              secretKey: AZURE_STORAGE_ACCESS_KEY
            - envVar: AZURE_CLIENT_ID
              secretKey: AZURE_CLIENT_ID
            - envVar: AZURE_CLIENT_SECRET
              secretKey: AZURE_CLIENT_SECRET
            - envVar: AZURE_TENANT_ID
              secretKey: AZURE_TENANT_ID
            - envVar: QUANTGATE_CA_BUNDLE
              secretKey: QUANTGATE_CA_BUNDLE
            optional: true
            secretName: quantgate-store
            secretNameParameter:
              runtimeValue:
                constant: quantgate-store
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-reference:
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-refuse:
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-refuse-2:
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-resolve:
          configMapAsVolume:
          - configMapName: quantgate-ca
            configMapNameParameter:
              runtimeValue:
                constant: quantgate-ca
            mountPath: /etc/quantgate/ca
            optional: true
          nodeAffinity:
          - nodeAffinityJson:
              taskOutputParameter:
                outputParameterKey: affinity
                producerTask: prepare
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: GOOGLE_SERVICE_ACCOUNT_KEY
              secretKey: GOOGLE_SERVICE_ACCOUNT_KEY
            - envVar: AZURE_STORAGE_ACCESS_KEY
              secretKey: AZURE_STORAGE_ACCESS_KEY
            - envVar: AZURE_CLIENT_ID
              secretKey: AZURE_CLIENT_ID
            - envVar: AZURE_CLIENT_SECRET
              secretKey: AZURE_CLIENT_SECRET
            - envVar: AZURE_TENANT_ID
              secretKey: AZURE_TENANT_ID
            - envVar: QUANTGATE_CA_BUNDLE
              secretKey: QUANTGATE_CA_BUNDLE
            optional: true
            secretName: quantgate-store
            secretNameParameter:
              runtimeValue:
                constant: quantgate-store
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - tolerationJson:
              taskOutputParameter:
                outputParameterKey: tolerations
                producerTask: prepare
        exec-select:
          nodeAffinity:
          - nodeAffinityJson:
              componentInputParameter: pipelinechannel--prepare-affinity
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - tolerationJson:
              componentInputParameter: pipelinechannel--prepare-tolerations
