// `Particle` is declared in Rust.

// Changes each particle's velocity by the pull of all others, and moves it.
kernel void advance(global Particle *next, global const Particle *now, uint count, float dt) {
    Particle self = now[get_global_id(0)];
    float3 pull = 0;
    for (uint i = 0; i < count; i++) {
        float3 apart = now[i].position - self.position;
        // The constant keeps near passes finite, and a particle's pull on itself zero.
        float inverse = rsqrt(dot(apart, apart) + 0.01f);
        pull += apart * (now[i].mass * inverse * inverse * inverse);
    }
    self.velocity += pull * dt;
    self.position += self.velocity * dt;
    next[get_global_id(0)] = self;
}
