# An ordinary nvcc Makefile with separate compilation. Build it with:  make NVCC=kcc
NVCC = nvcc
NVCCFLAGS = -O3 -arch=sm_90 -rdc=true
OBJECTS = main.o polynomial.o

evaluate: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -MP -c $< -o $@

clean:
	rm -f evaluate $(OBJECTS) $(OBJECTS:.o=.d)

.PHONY: clean
-include $(OBJECTS:.o=.d)
