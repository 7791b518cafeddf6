target_sources(framelane PRIVATE
  arithmetic.cpp builder.cpp conversion.cpp delivery.cpp descriptor.cpp mosaic.cpp parameter.cpp picture.cpp
  recolour.cpp resample.cpp sampling.cpp storage.cpp tone_mapping.cpp
  steps/detection.cpp steps/encoders.cpp steps/format.cpp steps/geometry.cpp steps/morphology.cpp steps/tone.cpp)
