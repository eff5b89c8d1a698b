apiVersion: pipelines.kubeflow.org/v2beta1
kind: Pipeline
metadata:
  name: quantgate
spec:
  description: Quantize a model, and release the fastest candidate that still answers
    like the original.
  displayName: quantgate
---
apiVersion: pipelines.kubeflow.org/v2beta1
kind: PipelineVersion
metadata:
  name: quantgate-0-1-0
spec:
  description: Quantize a model, and release the fastest candidate that still answers
    like the original.
  displayName: quantgate-0-1-0
  pipelineName: quantgate
  pipelineSpec:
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
      comp-candidate-2:
        executorLabel: exec-candidate-2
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
      comp-condition-10:
        dag:
          tasks:
            condition-11:
              componentRef:
                name: comp-condition-11
              dependentTasks:
              - publish-3
              inputs:
                parameters:
                  pipelinechannel--publish-3-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: publish-3
                  pipelinechannel--publish-3-reason:
                    taskOutputParameter:
                      outputParameterKey: reason
                      producerTask: publish-3
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: Refused
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--publish-3-Output']
                  == 'refuse'
            condition-12:
              componentRef:
                name: comp-condition-12
              dependentTasks:
              - publish-3
              inputs:
                artifacts:
                  pipelinechannel--publish-3-release:
                    taskOutputArtifact:
                      outputArtifactKey: release
                      producerTask: publish-3
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--publish-3-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: publish-3
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: To be deployed
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--publish-3-Output']
                  == 'deploy'
            publish-3:
              cachingOptions: {}
              componentRef:
                name: comp-publish-3
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  run:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  known:
                    runtimeValue:
                      constant: true
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Report and release
        inputDefinitions:
          artifacts:
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--prepare-affinity:
              parameterType: STRUCT
            pipelinechannel--prepare-cpus:
              parameterType: STRING
            pipelinechannel--prepare-tolerations:
              parameterType: LIST
            pipelinechannel--resolve-memory:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
      comp-condition-11:
        dag:
          tasks:
            refuse-3:
              cachingOptions: {}
              componentRef:
                name: comp-refuse-3
              inputs:
                parameters:
                  reason:
                    componentInputParameter: pipelinechannel--publish-3-reason
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: 'Refused: see the report'
        inputDefinitions:
          parameters:
            pipelinechannel--publish-3-Output:
              parameterType: STRING
            pipelinechannel--publish-3-reason:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
      comp-condition-12:
        dag:
          tasks:
            deploy-3:
              cachingOptions: {}
              componentRef:
                name: comp-deploy-3
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  release:
                    componentInputArtifact: pipelinechannel--publish-3-release
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Deploy and verify
        inputDefinitions:
          artifacts:
            pipelinechannel--publish-3-release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--publish-3-Output:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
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
                    componentInputParameter: pipelinechannel--publish-reason
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: 'Refused: see the report'
        inputDefinitions:
          parameters:
            pipelinechannel--publish-Output:
              parameterType: STRING
            pipelinechannel--publish-reason:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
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
                  release:
                    componentInputArtifact: pipelinechannel--publish-release
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Deploy and verify
        inputDefinitions:
          artifacts:
            pipelinechannel--publish-release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--publish-Output:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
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
                  pipelinechannel--publish-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: publish
                  pipelinechannel--publish-reason:
                    taskOutputParameter:
                      outputParameterKey: reason
                      producerTask: publish
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: Refused
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--publish-Output']
                  == 'refuse'
            condition-4:
              componentRef:
                name: comp-condition-4
              dependentTasks:
              - publish
              inputs:
                artifacts:
                  pipelinechannel--publish-release:
                    taskOutputArtifact:
                      outputArtifactKey: release
                      producerTask: publish
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--publish-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: publish
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: To be deployed
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--publish-Output']
                  == 'deploy'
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
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Convert
            download:
              cachingOptions: {}
              componentRef:
                name: comp-download
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Download the source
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
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--prepare-tolerations:
                    componentInputParameter: pipelinechannel--prepare-tolerations
                  pipelinechannel--resolve-Output:
                    componentInputParameter: pipelinechannel--resolve-Output
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              iteratorPolicy:
                parallelismLimit: 1
              parameterIterator:
                itemInput: pipelinechannel--resolve-Output-loop-item
                items:
                  inputParameter: pipelinechannel--resolve-Output
              taskInfo:
                name: Recipes
            publish:
              cachingOptions: {}
              componentRef:
                name: comp-publish
              dependentTasks:
              - select
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  run:
                    taskOutputArtifact:
                      outputArtifactKey: selected
                      producerTask: select
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  known:
                    runtimeValue:
                      constant: false
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Report and release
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
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Record the source's answers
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
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Pick the fastest
        inputDefinitions:
          artifacts:
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--prepare-affinity:
              parameterType: STRUCT
            pipelinechannel--prepare-cpus:
              parameterType: STRING
            pipelinechannel--prepare-tolerations:
              parameterType: LIST
            pipelinechannel--resolve-Output:
              parameterType: LIST
            pipelinechannel--resolve-memory:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
      comp-condition-6:
        dag:
          tasks:
            condition-8:
              componentRef:
                name: comp-condition-8
              dependentTasks:
              - publish-2
              inputs:
                parameters:
                  pipelinechannel--publish-2-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: publish-2
                  pipelinechannel--publish-2-reason:
                    taskOutputParameter:
                      outputParameterKey: reason
                      producerTask: publish-2
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: Refused
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--publish-2-Output']
                  == 'refuse'
            condition-9:
              componentRef:
                name: comp-condition-9
              dependentTasks:
              - publish-2
              inputs:
                artifacts:
                  pipelinechannel--publish-2-release:
                    taskOutputArtifact:
                      outputArtifactKey: release
                      producerTask: publish-2
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--publish-2-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: publish-2
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: To be deployed
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--publish-2-Output']
                  == 'deploy'
            convert-2:
              cachingOptions: {}
              componentRef:
                name: comp-convert-2
              dependentTasks:
              - fine-tune
              - reference-2
              inputs:
                artifacts:
                  answers:
                    taskOutputArtifact:
                      outputArtifactKey: answers
                      producerTask: reference-2
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  source:
                    taskOutputArtifact:
                      outputArtifactKey: tuned
                      producerTask: fine-tune
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Convert
            download-2:
              cachingOptions: {}
              componentRef:
                name: comp-download-2
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Download the source
            fine-tune:
              cachingOptions: {}
              componentRef:
                name: comp-fine-tune
              dependentTasks:
              - download-2
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  source:
                    taskOutputArtifact:
                      outputArtifactKey: source
                      producerTask: download-2
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-gpus'']}}'
                  base_image:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-training_image'']}}'
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-gpus:
                    componentInputParameter: pipelinechannel--resolve-gpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  pipelinechannel--resolve-training_image:
                    componentInputParameter: pipelinechannel--resolve-training_image
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Fine-tune
            for-loop-7:
              componentRef:
                name: comp-for-loop-7
              dependentTasks:
              - convert-2
              - reference-2
              inputs:
                artifacts:
                  pipelinechannel--convert-2-converted:
                    taskOutputArtifact:
                      outputArtifactKey: converted
                      producerTask: convert-2
                  pipelinechannel--reference-2-answers:
                    taskOutputArtifact:
                      outputArtifactKey: answers
                      producerTask: reference-2
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--prepare-affinity:
                    componentInputParameter: pipelinechannel--prepare-affinity
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--prepare-tolerations:
                    componentInputParameter: pipelinechannel--prepare-tolerations
                  pipelinechannel--resolve-Output:
                    componentInputParameter: pipelinechannel--resolve-Output
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              iteratorPolicy:
                parallelismLimit: 1
              parameterIterator:
                itemInput: pipelinechannel--resolve-Output-loop-item
                items:
                  inputParameter: pipelinechannel--resolve-Output
              taskInfo:
                name: Recipes
            publish-2:
              cachingOptions: {}
              componentRef:
                name: comp-publish-2
              dependentTasks:
              - select-2
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  run:
                    taskOutputArtifact:
                      outputArtifactKey: selected
                      producerTask: select-2
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  known:
                    runtimeValue:
                      constant: false
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Report and release
            reference-2:
              cachingOptions: {}
              componentRef:
                name: comp-reference-2
              dependentTasks:
              - fine-tune
              inputs:
                artifacts:
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                  source:
                    taskOutputArtifact:
                      outputArtifactKey: tuned
                      producerTask: fine-tune
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Record the source's answers
            select-2:
              cachingOptions: {}
              componentRef:
                name: comp-select-2
              dependentTasks:
              - convert-2
              - for-loop-7
              - reference-2
              inputs:
                artifacts:
                  answers:
                    taskOutputArtifact:
                      outputArtifactKey: answers
                      producerTask: reference-2
                  candidates:
                    taskOutputArtifact:
                      outputArtifactKey: pipelinechannel--candidate-2-built
                      producerTask: for-loop-7
                  converted:
                    taskOutputArtifact:
                      outputArtifactKey: converted
                      producerTask: convert-2
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Pick the fastest
        inputDefinitions:
          artifacts:
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--prepare-affinity:
              parameterType: STRUCT
            pipelinechannel--prepare-cpus:
              parameterType: STRING
            pipelinechannel--prepare-tolerations:
              parameterType: LIST
            pipelinechannel--resolve-Output:
              parameterType: LIST
            pipelinechannel--resolve-gpus:
              parameterType: STRING
            pipelinechannel--resolve-memory:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
            pipelinechannel--resolve-training_image:
              parameterType: STRING
      comp-condition-8:
        dag:
          tasks:
            refuse-2:
              cachingOptions: {}
              componentRef:
                name: comp-refuse-2
              inputs:
                parameters:
                  reason:
                    componentInputParameter: pipelinechannel--publish-2-reason
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: 'Refused: see the report'
        inputDefinitions:
          parameters:
            pipelinechannel--publish-2-Output:
              parameterType: STRING
            pipelinechannel--publish-2-reason:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
      comp-condition-9:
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
                  release:
                    componentInputArtifact: pipelinechannel--publish-2-release
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Deploy and verify
        inputDefinitions:
          artifacts:
            pipelinechannel--publish-2-release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--publish-2-Output:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
      comp-condition-branches-1:
        dag:
          tasks:
            condition-10:
              componentRef:
                name: comp-condition-10
              inputs:
                artifacts:
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--prepare-affinity:
                    componentInputParameter: pipelinechannel--prepare-affinity
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--prepare-tolerations:
                    componentInputParameter: pipelinechannel--prepare-tolerations
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: Run before
              triggerPolicy:
                condition: '!(inputs.parameter_values[''pipelinechannel--resolve-route'']
                  == ''build'') && !(inputs.parameter_values[''pipelinechannel--resolve-route'']
                  == ''train'')'
            condition-5:
              componentRef:
                name: comp-condition-5
              inputs:
                artifacts:
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--prepare-affinity:
                    componentInputParameter: pipelinechannel--prepare-affinity
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--prepare-tolerations:
                    componentInputParameter: pipelinechannel--prepare-tolerations
                  pipelinechannel--resolve-Output:
                    componentInputParameter: pipelinechannel--resolve-Output
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
              taskInfo:
                name: New model
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--resolve-route']
                  == 'build'
            condition-6:
              componentRef:
                name: comp-condition-6
              inputs:
                artifacts:
                  pipelinechannel--resolve-plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  pipelinechannel--prepare-affinity:
                    componentInputParameter: pipelinechannel--prepare-affinity
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--prepare-tolerations:
                    componentInputParameter: pipelinechannel--prepare-tolerations
                  pipelinechannel--resolve-Output:
                    componentInputParameter: pipelinechannel--resolve-Output
                  pipelinechannel--resolve-gpus:
                    componentInputParameter: pipelinechannel--resolve-gpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  pipelinechannel--resolve-route:
                    componentInputParameter: pipelinechannel--resolve-route
                  pipelinechannel--resolve-training_image:
                    componentInputParameter: pipelinechannel--resolve-training_image
              taskInfo:
                name: New model, to be fine-tuned
              triggerPolicy:
                condition: '!(inputs.parameter_values[''pipelinechannel--resolve-route'']
                  == ''build'') && inputs.parameter_values[''pipelinechannel--resolve-route'']
                  == ''train'''
        inputDefinitions:
          artifacts:
            pipelinechannel--resolve-plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            pipelinechannel--prepare-affinity:
              parameterType: STRUCT
            pipelinechannel--prepare-cpus:
              parameterType: STRING
            pipelinechannel--prepare-tolerations:
              parameterType: LIST
            pipelinechannel--resolve-Output:
              parameterType: LIST
            pipelinechannel--resolve-gpus:
              parameterType: STRING
            pipelinechannel--resolve-memory:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
            pipelinechannel--resolve-training_image:
              parameterType: STRING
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
      comp-convert-2:
        executorLabel: exec-convert-2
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
            release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
      comp-deploy-2:
        executorLabel: exec-deploy-2
        inputDefinitions:
          artifacts:
            plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
            release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
      comp-deploy-3:
        executorLabel: exec-deploy-3
        inputDefinitions:
          artifacts:
            plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
            release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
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
      comp-download-2:
        executorLabel: exec-download-2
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
      comp-fine-tune:
        executorLabel: exec-fine-tune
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
            tuned:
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
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  recipe:
                    componentInputParameter: pipelinechannel--resolve-Output-loop-item
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Quantize and score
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
            pipelinechannel--prepare-cpus:
              parameterType: STRING
            pipelinechannel--prepare-tolerations:
              parameterType: LIST
            pipelinechannel--resolve-Output:
              parameterType: LIST
            pipelinechannel--resolve-Output-loop-item:
              parameterType: STRING
            pipelinechannel--resolve-memory:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
        outputDefinitions:
          artifacts:
            pipelinechannel--candidate-built:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
              isArtifactList: true
      comp-for-loop-7:
        dag:
          outputs:
            artifacts:
              pipelinechannel--candidate-2-built:
                artifactSelectors:
                - outputArtifactKey: built
                  producerSubtask: candidate-2
          tasks:
            candidate-2:
              cachingOptions: {}
              componentRef:
                name: comp-candidate-2
              inputs:
                artifacts:
                  answers:
                    componentInputArtifact: pipelinechannel--reference-2-answers
                  converted:
                    componentInputArtifact: pipelinechannel--convert-2-converted
                  plan:
                    componentInputArtifact: pipelinechannel--resolve-plan
                parameters:
                  cpu_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  cpu_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
                  pipelinechannel--prepare-cpus:
                    componentInputParameter: pipelinechannel--prepare-cpus
                  pipelinechannel--resolve-memory:
                    componentInputParameter: pipelinechannel--resolve-memory
                  recipe:
                    componentInputParameter: pipelinechannel--resolve-Output-loop-item
              retryPolicy:
                backoffDuration: 30s
                backoffFactor: 2.0
                backoffMaxDuration: 3600s
                maxRetryCount: 2
                policy: POLICY_ON_ERROR
              taskInfo:
                name: Quantize and score
        inputDefinitions:
          artifacts:
            pipelinechannel--convert-2-converted:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            pipelinechannel--reference-2-answers:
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
            pipelinechannel--prepare-cpus:
              parameterType: STRING
            pipelinechannel--prepare-tolerations:
              parameterType: LIST
            pipelinechannel--resolve-Output:
              parameterType: LIST
            pipelinechannel--resolve-Output-loop-item:
              parameterType: STRING
            pipelinechannel--resolve-memory:
              parameterType: STRING
            pipelinechannel--resolve-route:
              parameterType: STRING
        outputDefinitions:
          artifacts:
            pipelinechannel--candidate-2-built:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
              isArtifactList: true
      comp-prepare:
        executorLabel: exec-prepare
        inputDefinitions:
          parameters:
            adapter:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            calibration:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            data:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            deploy:
              defaultValue: false
              isOptional: true
              parameterType: BOOLEAN
            deploy_settings:
              defaultValue: {}
              isOptional: true
              parameterType: STRUCT
            env:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            force:
              defaultValue: false
              isOptional: true
              parameterType: BOOLEAN
            gguf:
              defaultValue: []
              isOptional: true
              parameterType: LIST
            job:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            model:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            name:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            namespace:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            optimize:
              defaultValue: throughput
              isOptional: true
              parameterType: STRING
            placement:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            prompts:
              defaultValue: {}
              isOptional: true
              parameterType: STRUCT
            quality:
              defaultValue: strict
              isOptional: true
              parameterType: STRING
            recipes:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            reindex:
              defaultValue: false
              isOptional: true
              parameterType: BOOLEAN
            requested_by:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            retrain:
              defaultValue: false
              isOptional: true
              parameterType: BOOLEAN
            revision:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            step_memory_gib:
              defaultValue: 0.0
              isOptional: true
              parameterType: NUMBER_INTEGER
            store:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            task:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            thresholds:
              defaultValue: {}
              isOptional: true
              parameterType: STRUCT
            train:
              defaultValue: ''
              isOptional: true
              parameterType: STRING
            training:
              defaultValue: {}
              isOptional: true
              parameterType: STRUCT
        outputDefinitions:
          parameters:
            affinity:
              parameterType: STRUCT
            cpus:
              parameterType: STRING
            request:
              parameterType: STRING
            tolerations:
              parameterType: LIST
      comp-publish:
        executorLabel: exec-publish
        inputDefinitions:
          artifacts:
            plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
            run:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            known:
              parameterType: BOOLEAN
        outputDefinitions:
          artifacts:
            metrics:
              artifactType:
                schemaTitle: system.Metrics
                schemaVersion: 0.0.1
            release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            report:
              artifactType:
                schemaTitle: system.HTML
                schemaVersion: 0.0.1
          parameters:
            Output:
              parameterType: STRING
            reason:
              parameterType: STRING
      comp-publish-2:
        executorLabel: exec-publish-2
        inputDefinitions:
          artifacts:
            plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
            run:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            known:
              parameterType: BOOLEAN
        outputDefinitions:
          artifacts:
            metrics:
              artifactType:
                schemaTitle: system.Metrics
                schemaVersion: 0.0.1
            release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            report:
              artifactType:
                schemaTitle: system.HTML
                schemaVersion: 0.0.1
          parameters:
            Output:
              parameterType: STRING
            reason:
              parameterType: STRING
      comp-publish-3:
        executorLabel: exec-publish-3
        inputDefinitions:
          artifacts:
            plan:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
            run:
              artifactType:
                schemaTitle: system.Artifact
                schemaVersion: 0.0.1
          parameters:
            known:
              parameterType: BOOLEAN
        outputDefinitions:
          artifacts:
            metrics:
              artifactType:
                schemaTitle: system.Metrics
                schemaVersion: 0.0.1
            release:
              artifactType:
                schemaTitle: system.Model
                schemaVersion: 0.0.1
            report:
              artifactType:
                schemaTitle: system.HTML
                schemaVersion: 0.0.1
          parameters:
            Output:
              parameterType: STRING
            reason:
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
      comp-reference-2:
        executorLabel: exec-reference-2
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
      comp-refuse-3:
        executorLabel: exec-refuse-3
        inputDefinitions:
          parameters:
            reason:
              parameterType: STRING
      comp-resolve:
        executorLabel: exec-resolve
        inputDefinitions:
          parameters:
            images:
              parameterType: LIST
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
            gpus:
              parameterType: STRING
            memory:
              parameterType: STRING
            route:
              parameterType: STRING
            training_image:
              parameterType: STRING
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
      comp-select-2:
        executorLabel: exec-select-2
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
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef candidate(\n    recipe: str, plan: Input[Artifact],\
              \ answers: Input[Artifact], converted: Input[Model], built: Output[Model]\n\
              ) -> None:\n    \"\"\"Quantize by one recipe, and score the result.\"\
              \"\"\n    from pathlib import Path\n\n    from quantgate_components.gate.candidate\
              \ import build_candidate\n    from quantgate_pipelines.events import\
              \ step\n    from quantgate_pipelines.journal import Journal\n\n    with\
              \ step(recipe, Journal.of(plan.path)) as summary:\n        folders =\
              \ (Path(artifact.path) for artifact in (plan, answers, converted, built))\n\
              \        result = build_candidate(recipe, *folders)\n        summary.text\
              \ = f\"{result.outcome}: {result.problem}\" if result.problem else result.outcome\n\
              \    built.metadata.update(recipe=recipe, outcome=result.outcome)\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-candidate-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - candidate
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef candidate(\n    recipe: str, plan: Input[Artifact],\
              \ answers: Input[Artifact], converted: Input[Model], built: Output[Model]\n\
              ) -> None:\n    \"\"\"Quantize by one recipe, and score the result.\"\
              \"\"\n    from pathlib import Path\n\n    from quantgate_components.gate.candidate\
              \ import build_candidate\n    from quantgate_pipelines.events import\
              \ step\n    from quantgate_pipelines.journal import Journal\n\n    with\
              \ step(recipe, Journal.of(plan.path)) as summary:\n        folders =\
              \ (Path(artifact.path) for artifact in (plan, answers, converted, built))\n\
              \        result = build_candidate(recipe, *folders)\n        summary.text\
              \ = f\"{result.outcome}: {result.problem}\" if result.problem else result.outcome\n\
              \    built.metadata.update(recipe=recipe, outcome=result.outcome)\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-convert:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - convert
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef convert(plan: Input[Artifact], source: Input[Model],\
              \ answers: Input[Artifact], converted: Output[Model]) -> None:\n   \
              \ \"\"\"Export the source unquantized, and check that it still gives\
              \ the same answers.\"\"\"\n    from pathlib import Path\n\n    from\
              \ quantgate_components.quantize.convert import convert\n    from quantgate_pipelines.events\
              \ import step\n    from quantgate_pipelines.journal import Journal\n\
              \n    with step(\"convert\", Journal.of(plan.path)) as summary:\n  \
              \      summary.text = \", \".join(\n            f\"{each.precision}\
              \ {each.settings.format.upper()} {'matches' if each.outcome == 'pass'\
              \ else 'differs'}\"\n            for each in convert(Path(plan.path),\
              \ Path(source.path), Path(answers.path), Path(converted.path))\n   \
              \     )\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-convert-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - convert
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef convert(plan: Input[Artifact], source: Input[Model],\
              \ answers: Input[Artifact], converted: Output[Model]) -> None:\n   \
              \ \"\"\"Export the source unquantized, and check that it still gives\
              \ the same answers.\"\"\"\n    from pathlib import Path\n\n    from\
              \ quantgate_components.quantize.convert import convert\n    from quantgate_pipelines.events\
              \ import step\n    from quantgate_pipelines.journal import Journal\n\
              \n    with step(\"convert\", Journal.of(plan.path)) as summary:\n  \
              \      summary.text = \", \".join(\n            f\"{each.precision}\
              \ {each.settings.format.upper()} {'matches' if each.outcome == 'pass'\
              \ else 'differs'}\"\n            for each in convert(Path(plan.path),\
              \ Path(source.path), Path(answers.path), Path(converted.path))\n   \
              \     )\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-deploy:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - deploy
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef deploy(plan: Input[Artifact], release: Input[Model])\
              \ -> None:\n    \"\"\"Roll the artifact out on KServe and check its\
              \ answers. If that fails, put back what was there.\"\"\"\n    from pathlib\
              \ import Path\n\n    from quantgate_components import files\n    from\
              \ quantgate_components.deploy.draft import draft_deploy\n    from quantgate_components.deploy.promote\
              \ import promote\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_components.store.publish import RunOutcome\n   \
              \ from quantgate_components.store.store import Store\n    from quantgate_pipelines.events\
              \ import exit_on_sigterm, step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    exit_on_sigterm()\n    with step(\"deploy\"\
              , Journal.of(plan.path)) as summary:\n        planned = files.load(Plan,\
              \ Path(plan.path), PLAN)\n        request, store = planned.request,\
              \ Store(planned.request.store, planned.name)\n        digest = RunOutcome.model_validate_json(Path(release.path).read_bytes()).digest\n\
              \        assert request.deploy and digest\n        draft = draft_deploy(store,\
              \ request.deploy, request.requested_by, digest=digest, reindex=request.reindex)\n\
              \        outcome = promote(store, draft, print)\n        summary.text\
              \ = f\"release {outcome.release} of {outcome.environment} answers correctly\"\
              \n        summary.result, summary.final = {\"deployed\": outcome.model_dump()},\
              \ True\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-deploy-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - deploy
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef deploy(plan: Input[Artifact], release: Input[Model])\
              \ -> None:\n    \"\"\"Roll the artifact out on KServe and check its\
              \ answers. If that fails, put back what was there.\"\"\"\n    from pathlib\
              \ import Path\n\n    from quantgate_components import files\n    from\
              \ quantgate_components.deploy.draft import draft_deploy\n    from quantgate_components.deploy.promote\
              \ import promote\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_components.store.publish import RunOutcome\n   \
              \ from quantgate_components.store.store import Store\n    from quantgate_pipelines.events\
              \ import exit_on_sigterm, step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    exit_on_sigterm()\n    with step(\"deploy\"\
              , Journal.of(plan.path)) as summary:\n        planned = files.load(Plan,\
              \ Path(plan.path), PLAN)\n        request, store = planned.request,\
              \ Store(planned.request.store, planned.name)\n        digest = RunOutcome.model_validate_json(Path(release.path).read_bytes()).digest\n\
              \        assert request.deploy and digest\n        draft = draft_deploy(store,\
              \ request.deploy, request.requested_by, digest=digest, reindex=request.reindex)\n\
              \        outcome = promote(store, draft, print)\n        summary.text\
              \ = f\"release {outcome.release} of {outcome.environment} answers correctly\"\
              \n        summary.result, summary.final = {\"deployed\": outcome.model_dump()},\
              \ True\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-deploy-3:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - deploy
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef deploy(plan: Input[Artifact], release: Input[Model])\
              \ -> None:\n    \"\"\"Roll the artifact out on KServe and check its\
              \ answers. If that fails, put back what was there.\"\"\"\n    from pathlib\
              \ import Path\n\n    from quantgate_components import files\n    from\
              \ quantgate_components.deploy.draft import draft_deploy\n    from quantgate_components.deploy.promote\
              \ import promote\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_components.store.publish import RunOutcome\n   \
              \ from quantgate_components.store.store import Store\n    from quantgate_pipelines.events\
              \ import exit_on_sigterm, step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    exit_on_sigterm()\n    with step(\"deploy\"\
              , Journal.of(plan.path)) as summary:\n        planned = files.load(Plan,\
              \ Path(plan.path), PLAN)\n        request, store = planned.request,\
              \ Store(planned.request.store, planned.name)\n        digest = RunOutcome.model_validate_json(Path(release.path).read_bytes()).digest\n\
              \        assert request.deploy and digest\n        draft = draft_deploy(store,\
              \ request.deploy, request.requested_by, digest=digest, reindex=request.reindex)\n\
              \        outcome = promote(store, draft, print)\n        summary.text\
              \ = f\"release {outcome.release} of {outcome.environment} answers correctly\"\
              \n        summary.result, summary.final = {\"deployed\": outcome.model_dump()},\
              \ True\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-download:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - download
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef download(plan: Input[Artifact], source: Output[Model])\
              \ -> None:\n    \"\"\"Fetch only the files that the model needs, and\
              \ merge its adapter.\"\"\"\n    from pathlib import Path\n\n    from\
              \ quantgate_components import files\n    from quantgate_components.adapt.download\
              \ import download\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_pipelines.events import step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    with step(\"download\", Journal.of(plan.path))\
              \ as summary:\n        planned = files.load(Plan, Path(plan.path), PLAN)\n\
              \        download(planned, Path(source.path))\n        sizes = planned.snapshot.files.values()\n\
              \        summary.text = f\"{len(sizes)} files, {sum(sizes) / 1e6:,.0f}\
              \ MB{', adapter merged' * bool(planned.adapter)}\"\n    source.metadata.update(planned.source.model_dump(exclude={\"\
              training\"}, exclude_none=True))\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-download-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - download
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef download(plan: Input[Artifact], source: Output[Model])\
              \ -> None:\n    \"\"\"Fetch only the files that the model needs, and\
              \ merge its adapter.\"\"\"\n    from pathlib import Path\n\n    from\
              \ quantgate_components import files\n    from quantgate_components.adapt.download\
              \ import download\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_pipelines.events import step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    with step(\"download\", Journal.of(plan.path))\
              \ as summary:\n        planned = files.load(Plan, Path(plan.path), PLAN)\n\
              \        download(planned, Path(source.path))\n        sizes = planned.snapshot.files.values()\n\
              \        summary.text = f\"{len(sizes)} files, {sum(sizes) / 1e6:,.0f}\
              \ MB{', adapter merged' * bool(planned.adapter)}\"\n    source.metadata.update(planned.source.model_dump(exclude={\"\
              training\"}, exclude_none=True))\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-fine-tune:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - fine_tune
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef fine_tune(plan: Input[Artifact], source: Input[Model],\
              \ tuned: Output[Model]) -> None:\n    \"\"\"Train the source on the\
              \ user's pairs.\"\"\"\n    from pathlib import Path\n\n    from quantgate_components.adapt.train\
              \ import train\n    from quantgate_pipelines.events import step\n  \
              \  from quantgate_pipelines.journal import Journal\n\n    with step(\"\
              fine-tune\", Journal.of(plan.path)) as summary:\n        pairs, loss\
              \ = train(Path(plan.path), Path(source.path), Path(tuned.path))\n  \
              \      summary.text = f\"{pairs:,} pairs, mean loss {loss:.3g}\"\n \
              \   tuned.metadata.update(pairs=pairs, loss=loss)\n\n"
            image: '{{$.inputs.parameters[''pipelinechannel--resolve-training_image'']}}'
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--resolve-gpus'']}}'
                resourceType: nvidia.com/gpu
                type: nvidia.com/gpu
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-prepare:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - prepare
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef prepare(\n    model: str = \"\",\n    store: str =\
              \ \"\",\n    name: str = \"\",\n    revision: str = \"\",\n    task:\
              \ str = \"\",\n    recipes: str = \"\",\n    gguf: list[str] = [], \
              \ # noqa: B006\n    quality: str = \"strict\",\n    optimize: str =\
              \ \"throughput\",\n    thresholds: dict[str, float] = {},  # noqa: B006\n\
              \    prompts: dict[str, str] = {},  # noqa: B006\n    data: str = \"\
              \",\n    calibration: str = \"\",\n    adapter: str = \"\",\n    train:\
              \ str = \"\",\n    training: dict = {},  # type: ignore[type-arg]  #\
              \ noqa: B006\n    step_memory_gib: int = 0,\n    force: bool = False,\n\
              \    reindex: bool = False,\n    requested_by: str = \"\",\n    placement:\
              \ str = \"\",\n    deploy: bool = False,\n    namespace: str = \"\"\
              ,\n    env: str = \"\",\n    deploy_settings: dict = {},  # type: ignore[type-arg]\
              \  # noqa: B006\n    retrain: bool = False,\n    job: str = \"\",\n\
              ) -> NamedTuple(\"Prepared\", [(\"request\", str), (\"affinity\", dict),\
              \ (\"tolerations\", list), (\"cpus\", str)]):  # type: ignore[valid-type]\n\
              \    \"\"\"Check the parameters, and choose the nodes for the steps\
              \ whose results depend on the CPU.\"\"\"\n    fields = dict(locals())\n\
              \    from quantgate_components.prepare import prepare\n    from quantgate_pipelines.events\
              \ import on_cluster, step\n    from quantgate_pipelines.journal import\
              \ Journal\n\n    with step(\"prepare\", Journal(store, name, job)) as\
              \ summary:\n        prepared = prepare(fields, on_cluster=on_cluster())\n\
              \        destination = prepared.request.deploy\n        summary.text\
              \ = f\"{destination.namespace} can take it\" if destination else \"\"\
              \n    return prepared.request.model_dump_json(), prepared.affinity,\
              \ prepared.tolerations, str(prepared.cpus)\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-publish:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - publish
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef publish(\n    plan: Input[Artifact],\n    run: Input[Artifact],\n\
              \    known: bool,\n    metrics: Output[Metrics],\n    report: Output[HTML],\n\
              \    release: Output[Model],\n    reason: dsl.OutputPath(str),  # type:\
              \ ignore[valid-type]\n) -> str:\n    \"\"\"Compare with the live release,\
              \ record the run, and release what passed. Return what to do next.\"\
              \"\"\n    from pathlib import Path\n\n    from quantgate_components\
              \ import files\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_components.report.report import REPORT_HTML\n  \
              \  from quantgate_components.retrain import wants_deploy\n    from quantgate_components.store.publish\
              \ import publish, publish_known\n    from quantgate_components.store.store\
              \ import Store\n    from quantgate_pipelines.events import step\n  \
              \  from quantgate_pipelines.journal import Journal\n\n    with step(\"\
              publish\", Journal.of(plan.path)) as summary:\n        outcome = (publish_known\
              \ if known else publish)(Path(run.path))\n        planned = files.load(Plan,\
              \ Path(plan.path), PLAN)\n        store = Store(planned.request.store,\
              \ planned.name)\n        deploys = outcome.digest and wants_deploy(store,\
              \ planned, outcome.digest, changed=outcome.changed)\n        metrics.metadata.update(store.report(outcome.run).metrics())\n\
              \        store.objects.download(f\"runs/{outcome.run}/{REPORT_HTML}\"\
              , Path(report.path))\n        Path(release.path).write_text(outcome.model_dump_json(indent=1),\
              \ encoding=\"utf-8\")\n        release.metadata.update(outcome.model_dump(exclude={\"\
              warnings\"}, exclude_none=True))\n        summary.text = f\"released\
              \ {outcome.digest!s:.12}\" if outcome.changed else \"no new release\"\
              \n        summary.result, summary.final = outcome.model_dump(), not\
              \ deploys\n    Path(reason).write_text(outcome.reason, encoding=\"utf-8\"\
              )\n    return \"refuse\" if outcome.verdict != \"pass\" else \"deploy\"\
              \ if deploys else \"stop\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-publish-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - publish
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef publish(\n    plan: Input[Artifact],\n    run: Input[Artifact],\n\
              \    known: bool,\n    metrics: Output[Metrics],\n    report: Output[HTML],\n\
              \    release: Output[Model],\n    reason: dsl.OutputPath(str),  # type:\
              \ ignore[valid-type]\n) -> str:\n    \"\"\"Compare with the live release,\
              \ record the run, and release what passed. Return what to do next.\"\
              \"\"\n    from pathlib import Path\n\n    from quantgate_components\
              \ import files\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_components.report.report import REPORT_HTML\n  \
              \  from quantgate_components.retrain import wants_deploy\n    from quantgate_components.store.publish\
              \ import publish, publish_known\n    from quantgate_components.store.store\
              \ import Store\n    from quantgate_pipelines.events import step\n  \
              \  from quantgate_pipelines.journal import Journal\n\n    with step(\"\
              publish\", Journal.of(plan.path)) as summary:\n        outcome = (publish_known\
              \ if known else publish)(Path(run.path))\n        planned = files.load(Plan,\
              \ Path(plan.path), PLAN)\n        store = Store(planned.request.store,\
              \ planned.name)\n        deploys = outcome.digest and wants_deploy(store,\
              \ planned, outcome.digest, changed=outcome.changed)\n        metrics.metadata.update(store.report(outcome.run).metrics())\n\
              \        store.objects.download(f\"runs/{outcome.run}/{REPORT_HTML}\"\
              , Path(report.path))\n        Path(release.path).write_text(outcome.model_dump_json(indent=1),\
              \ encoding=\"utf-8\")\n        release.metadata.update(outcome.model_dump(exclude={\"\
              warnings\"}, exclude_none=True))\n        summary.text = f\"released\
              \ {outcome.digest!s:.12}\" if outcome.changed else \"no new release\"\
              \n        summary.result, summary.final = outcome.model_dump(), not\
              \ deploys\n    Path(reason).write_text(outcome.reason, encoding=\"utf-8\"\
              )\n    return \"refuse\" if outcome.verdict != \"pass\" else \"deploy\"\
              \ if deploys else \"stop\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-publish-3:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - publish
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef publish(\n    plan: Input[Artifact],\n    run: Input[Artifact],\n\
              \    known: bool,\n    metrics: Output[Metrics],\n    report: Output[HTML],\n\
              \    release: Output[Model],\n    reason: dsl.OutputPath(str),  # type:\
              \ ignore[valid-type]\n) -> str:\n    \"\"\"Compare with the live release,\
              \ record the run, and release what passed. Return what to do next.\"\
              \"\"\n    from pathlib import Path\n\n    from quantgate_components\
              \ import files\n    from quantgate_components.plan import PLAN, Plan\n\
              \    from quantgate_components.report.report import REPORT_HTML\n  \
              \  from quantgate_components.retrain import wants_deploy\n    from quantgate_components.store.publish\
              \ import publish, publish_known\n    from quantgate_components.store.store\
              \ import Store\n    from quantgate_pipelines.events import step\n  \
              \  from quantgate_pipelines.journal import Journal\n\n    with step(\"\
              publish\", Journal.of(plan.path)) as summary:\n        outcome = (publish_known\
              \ if known else publish)(Path(run.path))\n        planned = files.load(Plan,\
              \ Path(plan.path), PLAN)\n        store = Store(planned.request.store,\
              \ planned.name)\n        deploys = outcome.digest and wants_deploy(store,\
              \ planned, outcome.digest, changed=outcome.changed)\n        metrics.metadata.update(store.report(outcome.run).metrics())\n\
              \        store.objects.download(f\"runs/{outcome.run}/{REPORT_HTML}\"\
              , Path(report.path))\n        Path(release.path).write_text(outcome.model_dump_json(indent=1),\
              \ encoding=\"utf-8\")\n        release.metadata.update(outcome.model_dump(exclude={\"\
              warnings\"}, exclude_none=True))\n        summary.text = f\"released\
              \ {outcome.digest!s:.12}\" if outcome.changed else \"no new release\"\
              \n        summary.result, summary.final = outcome.model_dump(), not\
              \ deploys\n    Path(reason).write_text(outcome.reason, encoding=\"utf-8\"\
              )\n    return \"refuse\" if outcome.verdict != \"pass\" else \"deploy\"\
              \ if deploys else \"stop\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-reference:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - reference
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef reference(plan: Input[Artifact], source: Input[Model],\
              \ answers: Output[Artifact]) -> None:\n    \"\"\"Record the source model's\
              \ answers, in FP32.\"\"\"\n    from pathlib import Path\n\n    from\
              \ quantgate_components.gate.reference import write_reference\n    from\
              \ quantgate_pipelines.events import step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    with step(\"reference\", Journal.of(plan.path))\
              \ as summary:\n        rows = write_reference(Path(plan.path), Path(source.path),\
              \ Path(answers.path))\n        summary.text = f\"the source's answers\
              \ for {rows:,} rows\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-reference-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - reference
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef reference(plan: Input[Artifact], source: Input[Model],\
              \ answers: Output[Artifact]) -> None:\n    \"\"\"Record the source model's\
              \ answers, in FP32.\"\"\"\n    from pathlib import Path\n\n    from\
              \ quantgate_components.gate.reference import write_reference\n    from\
              \ quantgate_pipelines.events import step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    with step(\"reference\", Journal.of(plan.path))\
              \ as summary:\n        rows = write_reference(Path(plan.path), Path(source.path),\
              \ Path(answers.path))\n        summary.text = f\"the source's answers\
              \ for {rows:,} rows\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-refuse:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - refuse
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef refuse(reason: str) -> None:\n    \"\"\"Fail the run.\
              \ A failed step publishes no outputs, so this is not the step that shows\
              \ the report.\"\"\"\n    from quantgate_pipelines.events import show_as_the_reason\n\
              \n    show_as_the_reason(reason)\n    raise SystemExit(reason)\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-refuse-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - refuse
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef refuse(reason: str) -> None:\n    \"\"\"Fail the run.\
              \ A failed step publishes no outputs, so this is not the step that shows\
              \ the report.\"\"\"\n    from quantgate_pipelines.events import show_as_the_reason\n\
              \n    show_as_the_reason(reason)\n    raise SystemExit(reason)\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-refuse-3:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - refuse
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef refuse(reason: str) -> None:\n    \"\"\"Fail the run.\
              \ A failed step publishes no outputs, so this is not the step that shows\
              \ the report.\"\"\"\n    from quantgate_pipelines.events import show_as_the_reason\n\
              \n    show_as_the_reason(reason)\n    raise SystemExit(reason)\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-resolve:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - resolve
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef resolve(\n    request: str,\n    plan: Output[Artifact],\n\
              \    route: dsl.OutputPath(str),  # type: ignore[valid-type]\n    memory:\
              \ dsl.OutputPath(str),  # type: ignore[valid-type]\n    gpus: dsl.OutputPath(str),\
              \  # type: ignore[valid-type]\n    training_image: dsl.OutputPath(str),\
              \  # type: ignore[valid-type]\n    images: list[str],\n) -> list[str]:\n\
              \    \"\"\"Pin the source and the data, refuse what cannot work, and\
              \ look for an earlier run with the same key.\"\"\"\n    from pathlib\
              \ import Path\n\n    from quantgate_components.request import Request\n\
              \    from quantgate_components.resolve import resolve\n    from quantgate_components.room\
              \ import step_memory\n    from quantgate_pipelines.events import on_cluster,\
              \ step\n    from quantgate_pipelines.journal import Journal\n\n    asked\
              \ = Request.model_validate_json(request)\n    with step(\"resolve\"\
              , Journal(asked.store, asked.name, asked.job)) as summary:\n       \
              \ planned, known = resolve(asked, Path(plan.path), on_cluster=on_cluster())\n\
              \        source = planned.source\n        summary.text = f\"{source.model}\
              \ at {source.revision[:10]}, {'run before' if known else planned.task}\"\
              \n    Path(route).write_text(\"known\" if known else \"train\" if asked.train\
              \ else \"build\")\n    Path(memory).write_text(step_memory(planned))\n\
              \    Path(gpus).write_text(str(asked.training.gpus))\n    Path(training_image).write_text(images[asked.training.gpus])\n\
              \    return planned.recipes\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              cpuRequest: 0.25
              memoryLimit: 4.294967296
              memoryRequest: 0.536870912
              resourceCpuRequest: 250m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 512Mi
        exec-select:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - select
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef select(\n    plan: Input[Artifact],\n    answers:\
              \ Input[Artifact],\n    converted: Input[Model],\n    candidates: Input[list[Model]],\n\
              \    selected: Output[Model],\n) -> None:\n    \"\"\"Time the candidates\
              \ that passed, and confirm the fastest.\"\"\"\n    from pathlib import\
              \ Path\n\n    from quantgate_components.gate.select import select\n\
              \    from quantgate_pipelines.events import step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    with step(\"select\", Journal.of(plan.path))\
              \ as summary:\n        built = [Path(candidate.path) for candidate in\
              \ candidates]\n        report = select(Path(plan.path), Path(answers.path),\
              \ Path(converted.path), built, Path(selected.path))\n        summary.text\
              \ = report.recipe or \"nothing passes\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
        exec-select-2:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - select
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef select(\n    plan: Input[Artifact],\n    answers:\
              \ Input[Artifact],\n    converted: Input[Model],\n    candidates: Input[list[Model]],\n\
              \    selected: Output[Model],\n) -> None:\n    \"\"\"Time the candidates\
              \ that passed, and confirm the fastest.\"\"\"\n    from pathlib import\
              \ Path\n\n    from quantgate_components.gate.select import select\n\
              \    from quantgate_pipelines.events import step\n    from quantgate_pipelines.journal\
              \ import Journal\n\n    with step(\"select\", Journal.of(plan.path))\
              \ as summary:\n        built = [Path(candidate.path) for candidate in\
              \ candidates]\n        report = select(Path(plan.path), Path(answers.path),\
              \ Path(converted.path), built, Path(selected.path))\n        summary.text\
              \ = report.recipe or \"nothing passes\"\n\n"
            image: registry.example.com/quantgate/pipeline:0.1.0
            resources:
              resourceCpuLimit: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceCpuRequest: '{{$.inputs.parameters[''pipelinechannel--prepare-cpus'']}}'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--resolve-memory'']}}'
    pipelineInfo:
      description: Quantize a model, and release the fastest candidate that still
        answers like the original.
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
                pipelinechannel--prepare-affinity:
                  taskOutputParameter:
                    outputParameterKey: affinity
                    producerTask: prepare
                pipelinechannel--prepare-cpus:
                  taskOutputParameter:
                    outputParameterKey: cpus
                    producerTask: prepare
                pipelinechannel--prepare-tolerations:
                  taskOutputParameter:
                    outputParameterKey: tolerations
                    producerTask: prepare
                pipelinechannel--resolve-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: resolve
                pipelinechannel--resolve-gpus:
                  taskOutputParameter:
                    outputParameterKey: gpus
                    producerTask: resolve
                pipelinechannel--resolve-memory:
                  taskOutputParameter:
                    outputParameterKey: memory
                    producerTask: resolve
                pipelinechannel--resolve-route:
                  taskOutputParameter:
                    outputParameterKey: route
                    producerTask: resolve
                pipelinechannel--resolve-training_image:
                  taskOutputParameter:
                    outputParameterKey: training_image
                    producerTask: resolve
            taskInfo:
              name: condition-branches-1
          prepare:
            cachingOptions: {}
            componentRef:
              name: comp-prepare
            inputs:
              parameters:
                adapter:
                  componentInputParameter: adapter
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
                job:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                model:
                  componentInputParameter: model
                name:
                  componentInputParameter: name
                namespace:
                  componentInputParameter: namespace
                optimize:
                  componentInputParameter: optimize
                placement:
                  componentInputParameter: placement
                prompts:
                  componentInputParameter: prompts
                quality:
                  componentInputParameter: quality
                recipes:
                  componentInputParameter: recipes
                reindex:
                  componentInputParameter: reindex
                requested_by:
                  componentInputParameter: requested_by
                revision:
                  componentInputParameter: revision
                step_memory_gib:
                  componentInputParameter: step_memory_gib
                store:
                  componentInputParameter: store
                task:
                  componentInputParameter: task
                thresholds:
                  componentInputParameter: thresholds
                train:
                  componentInputParameter: train
                training:
                  componentInputParameter: training
            retryPolicy:
              backoffDuration: 30s
              backoffFactor: 2.0
              backoffMaxDuration: 3600s
              maxRetryCount: 2
              policy: POLICY_ON_ERROR
            taskInfo:
              name: Check the parameters
          resolve:
            cachingOptions: {}
            componentRef:
              name: comp-resolve
            dependentTasks:
            - prepare
            inputs:
              parameters:
                images:
                  runtimeValue:
                    constant:
                    - registry.example.com/quantgate/pipeline:0.1.0
                    - registry.example.com/quantgate/pipeline-cuda:0.1.0
                request:
                  taskOutputParameter:
                    outputParameterKey: request
                    producerTask: prepare
            retryPolicy:
              backoffDuration: 30s
              backoffFactor: 2.0
              backoffMaxDuration: 3600s
              maxRetryCount: 2
              policy: POLICY_ON_ERROR
            taskInfo:
              name: Pin the source and the data
      inputDefinitions:
        parameters:
          adapter:
            defaultValue: ''
            description: A PEFT LoRA adapter to merge first, as a Hugging Face id
              or a URI.
            isOptional: true
            parameterType: STRING
          calibration:
            defaultValue: ''
            description: The URI of a file to calibrate on. By default, 64 rows are
              set aside from the data.
            isOptional: true
            parameterType: STRING
          data:
            defaultValue: ''
            description: The URI of a file of texts or labelled rows to judge on.
              By default, the built-in probes.
            isOptional: true
            parameterType: STRING
          deploy:
            defaultValue: false
            description: Whether to roll a passing artifact out on KServe.
            isOptional: true
            parameterType: BOOLEAN
          deploy_settings:
            defaultValue: {}
            description: 'Changes to the environment''s settings, such as {"cpus":
              8, "max_replicas": 4}.'
            isOptional: true
            parameterType: STRUCT
          env:
            defaultValue: ''
            description: The environment to deploy to. By default, it is named for
              the namespace.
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
              or a URI.
            isOptional: true
            parameterType: LIST
          model:
            description: A Hugging Face id or URL, or a folder in a bucket.
            parameterType: STRING
          name:
            defaultValue: ''
            description: The name to release under. By default, the last part of the
              model's id.
            isOptional: true
            parameterType: STRING
          namespace:
            defaultValue: ''
            description: Where to deploy. By default the environment's own, or the
              run's.
            isOptional: true
            parameterType: STRING
          optimize:
            defaultValue: throughput
            description: 'What the winner is best at: throughput, latency or memory.'
            isOptional: true
            parameterType: STRING
          placement:
            defaultValue: ''
            description: amx or prefer-amx, for the gate and the service. By default
              the environment's own, or amx.
            isOptional: true
            parameterType: STRING
          prompts:
            defaultValue: {}
            description: 'Prompts that the model needs and does not declare, such
              as {"query": "query: "}.'
            isOptional: true
            parameterType: STRUCT
          quality:
            defaultValue: strict
            description: strict or balanced.
            isOptional: true
            parameterType: STRING
          recipes:
            defaultValue: ''
            description: Recipes to try, separated by commas. By default, all that
              suit the task.
            isOptional: true
            parameterType: STRING
          reindex:
            defaultValue: false
            description: Replace the live release even if its stored vectors must
              then be made again.
            isOptional: true
            parameterType: BOOLEAN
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
          step_memory_gib:
            defaultValue: 0.0
            description: Memory for each of the large steps. By default, from the
              size of the model.
            isOptional: true
            parameterType: NUMBER_INTEGER
          store:
            defaultValue: ''
            description: 'Where artifacts, run records and releases are kept, such
              as s3://bucket/models.

              By default, QUANTGATE_STORE in the Secret quantgate-store.'
            isOptional: true
            parameterType: STRING
          task:
            defaultValue: ''
            description: The model's task. By default, it is worked out from the model.
            isOptional: true
            parameterType: STRING
          thresholds:
            defaultValue: {}
            description: 'Overrides for single thresholds, such as {"mean_cosine":
              0.998}.'
            isOptional: true
            parameterType: STRUCT
          train:
            defaultValue: ''
            description: The URI of a file of pairs or labelled texts to fine-tune
              an embedding model on first.
            isOptional: true
            parameterType: STRING
          training:
            defaultValue: {}
            description: 'Its settings, such as {"epochs": 2, "batch_size": 32, "learning_rate":
              5e-5, "gpus": 1}.'
            isOptional: true
            parameterType: STRUCT
    schemaVersion: 2.1.0
    sdkVersion: kfp-2.18.2
  platformSpec:
    platforms:
      kubernetes:
        deploymentSpec:
          executors:
            exec-candidate:
              configMapAsVolume:
              - configMapName: quantgate-ca
                configMapNameParameter:
                  runtimeValue:
                    constant: quantgate-ca
                mountPath: /etc/quantgate/ca
                optional: true
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              - keyToEnv:
                - envVar: HF_TOKEN
                  secretKey: HF_TOKEN
                - envVar: HF_ENDPOINT
                  secretKey: HF_ENDPOINT
                optional: true
                secretName: quantgate-hub
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-hub
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
              tolerations:
              - tolerationJson:
                  componentInputParameter: pipelinechannel--prepare-tolerations
            exec-candidate-2:
              configMapAsVolume:
              - configMapName: quantgate-ca
                configMapNameParameter:
                  runtimeValue:
                    constant: quantgate-ca
                mountPath: /etc/quantgate/ca
                optional: true
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              - keyToEnv:
                - envVar: HF_TOKEN
                  secretKey: HF_TOKEN
                - envVar: HF_ENDPOINT
                  secretKey: HF_ENDPOINT
                optional: true
                secretName: quantgate-hub
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-hub
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
              tolerations:
              - tolerationJson:
                  componentInputParameter: pipelinechannel--prepare-tolerations
            exec-convert:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-convert-2:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-deploy-3:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-download:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              - keyToEnv:
                - envVar: HF_TOKEN
                  secretKey: HF_TOKEN
                - envVar: HF_ENDPOINT
                  secretKey: HF_ENDPOINT
                optional: true
                secretName: quantgate-hub
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-hub
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-download-2:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              - keyToEnv:
                - envVar: HF_TOKEN
                  secretKey: HF_TOKEN
                - envVar: HF_ENDPOINT
                  secretKey: HF_ENDPOINT
                optional: true
                secretName: quantgate-hub
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-hub
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-fine-tune:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
              tolerations:
              - effect: NoSchedule
                key: nvidia.com/gpu
                operator: Exists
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
                  componentInputParameter: pipelinechannel--prepare-tolerations
            exec-publish-2:
              configMapAsVolume:
              - configMapName: quantgate-ca
                configMapNameParameter:
                  runtimeValue:
                    constant: quantgate-ca
                mountPath: /etc/quantgate/ca
                optional: true
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
                  componentInputParameter: pipelinechannel--prepare-tolerations
            exec-publish-3:
              configMapAsVolume:
              - configMapName: quantgate-ca
                configMapNameParameter:
                  runtimeValue:
                    constant: quantgate-ca
                mountPath: /etc/quantgate/ca
                optional: true
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
                  componentInputParameter: pipelinechannel--prepare-tolerations
            exec-reference:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-reference-2:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-refuse:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-refuse-2:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
            exec-refuse-3:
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
                optional: true
                secretName: quantgate-store
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-store
              - keyToEnv:
                - envVar: HF_TOKEN
                  secretKey: HF_TOKEN
                - envVar: HF_ENDPOINT
                  secretKey: HF_ENDPOINT
                optional: true
                secretName: quantgate-hub
                secretNameParameter:
                  runtimeValue:
                    constant: quantgate-hub
              securityContext:
                runAsNonRoot: true
                runAsUser: '10001'
              tolerations:
              - tolerationJson:
                  taskOutputParameter:
                    outputParameterKey: tolerations
                    producerTask: prepare
            exec-select:
              configMapAsVolume:
              - configMapName: quantgate-ca
                configMapNameParameter:
                  runtimeValue:
                    constant: quantgate-ca
                mountPath: /etc/quantgate/ca
                optional: true
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
                  componentInputParameter: pipelinechannel--prepare-tolerations
            exec-select-2:
              configMapAsVolume:
              - configMapName: quantgate-ca
                configMapNameParameter:
                  runtimeValue:
                    constant: quantgate-ca
                mountPath: /etc/quantgate/ca
                optional: true
              nodeAffinity:
              - nodeAffinityJson:
                  componentInputParameter: pipelinechannel--prepare-affinity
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
                - envVar: QUANTGATE_STORE
                  secretKey: QUANTGATE_STORE
                - envVar: QUANTGATE_MODEL_REGISTRY
                  secretKey: QUANTGATE_MODEL_REGISTRY
                - envVar: QUANTGATE_MODEL_REGISTRY_TOKEN
                  secretKey: QUANTGATE_MODEL_REGISTRY_TOKEN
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
                  componentInputParameter: pipelinechannel--prepare-tolerations
