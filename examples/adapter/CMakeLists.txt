cmake_minimum_required(VERSION 3.22)
project(example_adapter C)
find_package(mc-runtime REQUIRED)

mc_add_adapter(example adapter.c)
