float2 turned(float2 p, float angle) {
    return cos(angle) * p + sin(angle) * (float2)(-p.y, p.x);
}

// Turns each point by an angle that grows towards the centre.
float2 swirl(float2 p, float4 k) {
    return turned(p, k.z * exp(-k.w * dot(p, p)));
}
