foreach(name cgroup_limits doctor launcher_hints placement slots)
  add_test_program(. ${name})
  register(${name} cpu test_${name})
endforeach()
target_sources(test_doctor PRIVATE ${PROJECT_SOURCE_DIR}/launch/doctor/diagnose.c
  ${PROJECT_SOURCE_DIR}/launch/doctor/latency.c)
target_sources(test_slots PRIVATE ${PROJECT_SOURCE_DIR}/launch/batch/slots.c)
target_sources(test_placement PRIVATE node.c)
