add_executable(inner_product_session session/inner_product.c)
target_link_libraries(inner_product_session PRIVATE cubesum_flags cubesum::cubesum)

if(cubesum_has_cuda)
  add_executable(zerocheck_session session/zerocheck.c)
  target_link_libraries(zerocheck_session
    PRIVATE cubesum_flags cubesum::cubesum CUDA::cudart_static OpenSSL::Crypto)
endif()
